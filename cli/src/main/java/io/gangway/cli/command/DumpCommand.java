package io.gangway.cli.command;

import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.Snapshot;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.cli.dump.DumpReader;
import io.gangway.cli.dump.Schema;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Json;
import io.gangway.cli.text.Progress;
import io.gangway.cli.text.Terminal;
import io.gangway.engine.admin.Admin;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "dump", description = "Write all tables and sequences to standard output as JSON Lines, for load.")
final class DumpCommand extends Action {
    @Mixin
    Location location = new Location();

    @Option(names = "--table", paramLabel = "NAME", description = "Only this table, and no sequences; may be repeated.")
    List<String> names = new ArrayList<>();

    @Override
    int run(Terminal terminal) throws IOException {
        try (Store store = location.openToRead()) {
            List<Schema> tables = names.isEmpty()
                    ? Schema.allIn(store)
                    : names.stream()
                            .distinct()
                            .map(name -> Schema.named(store, name))
                            .toList();
            int prepared = Admin.of(store).info().prepared();
            if (prepared > 0) {
                terminal.warn("A dump leaves out prepared transactions, and this store has " + prepared
                        + "; a backup keeps them");
            }
            Json.line(
                    terminal.out, new Fields().with("format", DumpReader.FORMAT).with("version", DumpReader.VERSION));
            if (names.isEmpty()) {
                for (Map.Entry<String, Long> sequence :
                        Admin.of(store).sequences().entrySet()) {
                    Json.line(
                            terminal.out,
                            new Fields().with("sequence", sequence.getKey()).with("next", sequence.getValue()));
                }
            }
            try (Progress progress = Progress.start(terminal.outIsScreen ? terminal.quiet() : terminal, "Dumping")) {
                for (Schema table : tables) {
                    dump(store, table, terminal.out, progress);
                }
            }
            Json.line(terminal.out, new Fields().with("end", true));
        }
        return 0;
    }

    private static void dump(Store store, Schema table, OutputStream out, Progress progress) throws IOException {
        Json.line(out, table.declaration());
        Table<byte[], byte[]> raw = table.raw(store);
        // A snapshot judges every deadline by one time, so a key that expires meanwhile does not look permanent.
        try (Snapshot snapshot = store.snapshot();
                Cursor<byte[], byte[]> cursor = snapshot.scan(raw, Range.all())) {
            while (cursor.next()) {
                byte[] key = cursor.key();
                byte[] value = cursor.value();
                Fields entry = table.entry(key, value);
                Instant deadline = snapshot.expiry(raw, key);
                Json.line(out, deadline == null ? entry : entry.with("expires", deadline.toString()));
                progress.add((long) key.length + value.length);
            }
        }
    }
}
