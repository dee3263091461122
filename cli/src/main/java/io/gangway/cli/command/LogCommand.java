package io.gangway.cli.command;

import io.gangway.CorruptionException;
import io.gangway.Store;
import io.gangway.cli.dump.Schema;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Json;
import io.gangway.cli.text.Terminal;
import io.gangway.engine.admin.Admin;
import io.gangway.engine.admin.LogListing;
import io.gangway.engine.admin.TableSummary;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "log",
        description = {
            "Print the log's records, a write a line.",
            "Works on a damaged store too. A clean close leaves few records or none."
        })
final class LogCommand extends Action {
    @Mixin
    Location location = new Location();

    @Option(names = "--from", paramLabel = "LSN", description = "Skip earlier records.")
    long from;

    @Mixin
    Format format = new Format();

    @Override
    int run(Terminal terminal) throws IOException {
        boolean damaged = false;
        List<TableSummary> tables = List.of();
        try (Store store = location.openToRead()) {
            tables = Admin.of(store).tables();
        } catch (CorruptionException e) {
            terminal.warn("Tables may go by number. " + e.getMessage());
            damaged = true;
        }
        LogListing.Result listed =
                LogListing.read(location.directory, tables, from, write -> print(terminal, describe(write)));
        listed.problems().forEach(terminal::warn);
        if (listed.records() == 0) {
            terminal.warn("The log holds no records" + (from > 0 ? " from LSN " + from : ""));
        }
        return damaged || !listed.problems().isEmpty() ? ExitCodes.DAMAGED : 0;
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

    private static Fields describe(LogListing.Write write) {
        Schema table = Schema.of(write.table());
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
        return fields;
    }
}
