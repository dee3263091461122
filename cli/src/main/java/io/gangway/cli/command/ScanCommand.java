package io.gangway.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.cli.dump.Schema;
import io.gangway.cli.text.Json;
import io.gangway.cli.text.Terminal;
import java.io.IOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "scan",
        description = {"Print a table's keys and values, in order.", TableAction.KEYS})
final class ScanCommand extends TableAction {
    @Option(names = "--from", paramLabel = "KEY", description = "Start at this key.")
    @Nullable
    String from;

    @Option(names = "--before", paramLabel = "KEY", description = "Stop before this key.")
    @Nullable
    String before;

    @Option(names = "--prefix", paramLabel = "KEY", description = "Only keys that start with this.")
    @Nullable
    String prefix;

    @Option(names = "--reverse", description = "Last key first.")
    boolean reverse;

    @Option(names = "--limit", paramLabel = "N", description = "At most so many entries.")
    long limit = Long.MAX_VALUE;

    @Override
    int read(Terminal terminal, Store store, Schema table) throws IOException {
        requireRange("--limit", limit, 0, Long.MAX_VALUE);
        Range<byte[]> range = bound(table, from, Range::from)
                .and(bound(table, before, Range::before))
                .and(bound(table, prefix, Range::prefix));
        Table<byte[], byte[]> raw = table.raw(store);
        try (Cursor<byte[], byte[]> cursor = reverse ? store.scanReverse(raw, range) : store.scan(raw, range)) {
            for (long shown = 0; shown < limit && cursor.next(); shown++) {
                if (format.json) {
                    Json.line(terminal.out, table.entry(cursor.key(), cursor.value()));
                } else {
                    terminal.out.write((Json.text(table.keys().toJson(cursor.key())) + "\t").getBytes(UTF_8));
                    Json.line(terminal.out, table.values().toJson(cursor.value()));
                }
            }
        }
        return 0;
    }

    private Range<byte[]> bound(Schema table, @Nullable String argument, Function<byte[], Range<byte[]>> kind) {
        return argument == null ? Range.all() : kind.apply(key(table, argument));
    }
}
