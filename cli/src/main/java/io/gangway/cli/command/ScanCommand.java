package io.gangway.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gangway.StoreMXBean;
import io.gangway.cli.dump.Schema;
import io.gangway.cli.text.Json;
import io.gangway.cli.text.Terminal;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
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
    int read(Terminal terminal, StoreMXBean store, Schema table) throws IOException {
        requireRange("--limit", limit, 0, Long.MAX_VALUE);
        byte[] start = prefix == null ? new byte[0] : key(table, prefix);
        byte[] lower =
                from == null ? start : Collections.max(List.of(start, key(table, from)), Arrays::compareUnsigned);
        byte[] upper = Stream.of(endOf(start), before == null ? null : key(table, before))
                .filter(Objects::nonNull)
                .min(Arrays::compareUnsigned)
                .orElse(null);
        for (long left = limit; left > 0; ) {
            byte[][] found = store.read(name, lower, upper, reverse, (int) Math.min(left, Integer.MAX_VALUE));
            if (found.length == 0) {
                break;
            }
            for (int i = 0; i < found.length; i += 2, left--) {
                print(terminal, table, found[i], found[i + 1]);
            }
            if (reverse) {
                upper = found[found.length - 2];
            } else {
                lower = successor(found[found.length - 2]);
            }
        }
        return 0;
    }

    /** Returns the least key above all that have a prefix, or null if there is none. */
    private static byte @Nullable [] endOf(byte[] prefix) {
        for (int last = prefix.length - 1; last >= 0; last--) {
            if (prefix[last] != -1) {
                byte[] end = Arrays.copyOf(prefix, last + 1);
                end[last]++;
                return end;
            }
        }
        return null;
    }

    private void print(Terminal terminal, Schema table, byte[] key, byte[] value) throws IOException {
        if (format.json) {
            Json.line(terminal.out, table.entry(key, value));
        } else {
            terminal.out.write((Json.text(table.keys().toJson(key)) + "\t").getBytes(UTF_8));
            Json.line(terminal.out, table.values().toJson(value));
        }
    }
}
