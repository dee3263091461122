package io.gangway.cli;

import io.gangway.CorruptionException;
import io.gangway.Store;
import io.gangway.engine.StoreDirectory;
import io.gangway.engine.common.Batch;
import io.gangway.engine.common.Keys;
import io.gangway.engine.tx.TableInfo;
import io.gangway.io.Environment;
import io.gangway.io.Resources;
import io.gangway.wal.core.LogRemains;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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

    private final Map<Integer, TableInfo> tables = new HashMap<>();
    private long records;

    @Override
    int run(Terminal terminal) throws IOException {
        boolean damaged = false;
        try (Store store = location.openToRead()) {
            Schema.catalog(store).forEach(table -> tables.put(table.id(), table));
        } catch (CorruptionException e) {
            terminal.warn("Tables may go by number. " + e.getMessage());
            damaged = true;
        }
        try (Resources held = new Resources()) {
            held.add(Environment.SYSTEM.disk().lock(location.directory, false));
            Path directory = location.directory.resolve(StoreDirectory.LOG);
            List<String> problems = LogRemains.read(
                            Environment.SYSTEM, directory, (lsn, record) -> print(terminal, lsn, record))
                    .problems();
            problems.forEach(terminal::warn);
            if (records == 0) {
                terminal.warn("The log holds no records" + (from > 0 ? " from LSN " + from : ""));
            }
            return damaged || !problems.isEmpty() ? Gangway.DAMAGED : 0;
        }
    }

    private void print(Terminal terminal, long lsn, byte[] record) throws IOException {
        if (lsn < from) {
            return;
        }
        records++;
        for (Batch write = new Batch(ByteBuffer.wrap(record)); write.next(); ) {
            Fields fields = describe(lsn, write);
            if (format.json) {
                Json.line(terminal.out, fields);
            } else {
                terminal.line(fields.entries().stream()
                        .map(field -> field.getKey() + "=" + Json.text(Objects.requireNonNull(field.getValue())))
                        .collect(Collectors.joining(" ")));
            }
        }
    }

    private Fields describe(long lsn, Batch write) {
        byte[] key = write.key();
        Schema table = Schema.withId(Keys.table(key), tables);
        Fields fields = new Fields()
                .with("lsn", lsn)
                .with("op", write.kind().name().toLowerCase(Locale.ROOT))
                .with("table", table.name())
                .with("key", table.keys().toJson(Keys.userKey(key)));
        if (write.kind() == Batch.Kind.PUT) {
            fields.with("value", table.values().toJson(write.value()));
            TableInfo created = Keys.table(key) == Keys.CATALOG ? TableInfo.read(key, write.value()) : null;
            if (created != null) {
                tables.put(created.id(), created);
            }
        } else if (write.kind() == Batch.Kind.CLEAR && Keys.table(write.range().upper()) == Keys.table(key)) {
            fields.with("before", table.keys().toJson(Keys.userKey(write.range().upper())));
        }
        return fields;
    }
}
