package io.gangway.cli.command;

import io.gangway.CorruptionException;
import io.gangway.Store;
import io.gangway.StoreLockedException;
import io.gangway.cli.dump.Schema;
import io.gangway.cli.text.Encoding;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Json;
import io.gangway.cli.text.Terminal;
import io.gangway.cli.text.Times;
import io.gangway.engine.admin.Admin;
import io.gangway.engine.admin.Archives;
import io.gangway.engine.admin.LogListing;
import io.gangway.engine.admin.TableSummary;
import java.io.IOException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
        name = "log",
        description = {
            "Print the commits in an archive, or in a stopped store's log, a write a line.",
            "Works on a damaged store too. A clean close leaves few records in the log, or none.",
            Times.HELP
        })
final class LogCommand extends Action {
    @Parameters(index = "0", paramLabel = "DIR", description = "The directory of the archive or the store.")
    Path directory = Path.of("");

    @Option(names = "--from", paramLabel = "LSN", description = "Skip earlier records.")
    long from;

    @Option(names = "--since", paramLabel = "TIME", description = "Only commits made at or after this time.")
    @Nullable
    Instant since;

    @Option(names = "--before", paramLabel = "TIME", description = "Only commits made before this time.")
    @Nullable
    Instant before;

    @Option(names = "--table", paramLabel = "NAME", description = "Only writes to this table.")
    @Nullable
    String table;

    @Option(
            names = "--key",
            paramLabel = "KEY",
            description = "Only writes to this key, and deleted ranges that hold it.")
    @Nullable
    String key;

    @Option(names = "--hex", description = "The key is given as its stored bytes, in hex.")
    boolean hex;

    @Mixin
    Format format = new Format();

    /** The key as each codec stores it, or nothing if it does not fit that one. */
    private final Map<Encoding, Optional<byte[]>> keys = new EnumMap<>(Encoding.class);

    private boolean printed;

    @Override
    int run(Terminal terminal) throws IOException {
        Times.confirm(terminal, "--since", since);
        Times.confirm(terminal, "--before", before);
        LogListing.Window window = new LogListing.Window(
                from,
                Objects.requireNonNullElse(since, Instant.EPOCH),
                Objects.requireNonNullElse(before, Instant.MAX));
        LogListing.Visitor printer = write -> printIfWanted(terminal, write);
        boolean damaged = false;
        LogListing.Result listed;
        if (Archives.isArchive(directory)) {
            listed = LogListing.ofArchive(directory, window, printer);
        } else {
            List<TableSummary> tables = List.of();
            try (Store store = Location.openExisting(directory, Location.toRead())) {
                tables = Admin.of(store).tables();
            } catch (CorruptionException e) {
                terminal.warn("Tables may go by number. " + e.getMessage());
                damaged = true;
            } catch (StoreLockedException e) {
                Path archive = Archives.recordedBy(directory);
                throw archive == null
                        ? e
                        : new StoreLockedException(e.getMessage() + ", or list its archive " + Admin.quote(archive), e);
            }
            listed = LogListing.ofStore(directory, tables, window, printer);
        }
        listed.problems().forEach(terminal::warn);
        if (listed.records() == 0) {
            terminal.warn("The log holds no records" + (from > 0 ? " from LSN " + from : "")
                    + (since != null || before != null ? " of that time" : ""));
        } else if (!printed && (table != null || key != null)) {
            terminal.warn("None of " + listed.records() + " records writes to that " + (key == null ? "table" : "key"));
        }
        return damaged || !listed.problems().isEmpty() ? ExitCodes.DAMAGED : 0;
    }

    private void printIfWanted(Terminal terminal, LogListing.Write write) throws IOException {
        Schema schema = Schema.of(write.table());
        if ((table == null || table.equals(schema.name()))
                && (key == null
                        || keys.computeIfAbsent(schema.keys(), this::encodeKey)
                                .filter(write::touches)
                                .isPresent())) {
            printed = true;
            print(terminal, describe(schema, write));
        }
    }

    private Optional<byte[]> encodeKey(Encoding encoding) {
        String text = Objects.requireNonNull(key);
        try {
            return Optional.of(hex ? HexFormat.of().parseHex(text) : encoding.parse(text));
        } catch (IllegalArgumentException | DateTimeException e) {
            if (hex || table != null) {
                throw new ParameterException(spec.commandLine(), "--key: " + e.getMessage(), e);
            }
            return Optional.empty();
        }
    }

    private void print(Terminal terminal, Fields fields) throws IOException {
        if (format.json) {
            Json.line(terminal.out, fields);
        } else {
            terminal.line(fields.entries().stream()
                    .map(field -> field.getKey() + "=" + Json.text(Objects.requireNonNull(field.getValue())))
                    .collect(Collectors.joining(" ")));
        }
    }

    private static Fields describe(Schema table, LogListing.Write write) {
        Fields fields = new Fields()
                .with("lsn", write.lsn())
                .with("op", write.operation().name().toLowerCase(Locale.ROOT))
                .with("table", table.name())
                .with("key", table.keys().toJson(write.key()));
        if (write.value() != null) {
            fields.with("value", table.values().toJson(write.value()));
        } else if (write.before() != null) {
            fields.with("before", table.keys().toJson(write.before()));
        }
        return write.time() == null ? fields : fields.with("time", write.time().toString());
    }
}
