package io.gangway.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Random writes of every shape. No two values are equal, empty ones aside. One thread. */
final class Writes {
    private final SplittableRandom random;
    private final int keys;
    private final int paddingBytes;
    private final int largestValueBytes;

    /** Neighbouring keys share a padding, which makes their separators long and the tree tall. */
    Writes(SplittableRandom random, int keys, int paddingBytes, int largestValueBytes) {
        this.paddingBytes = paddingBytes;
        this.random = random;
        this.keys = keys;
        this.largestValueBytes = largestValueBytes;
    }

    /** Returns the writes of a transaction. The last is a put to the given table, so they always change it. */
    List<Write> transaction(String table, List<String> otherTables) {
        List<Write> writes = new ArrayList<>();
        for (int i = random.nextInt(10) == 0 ? random.nextInt(keys) : random.nextInt(4); i > 0; i--) {
            writes.add(write(otherTables.get(random.nextInt(otherTables.size()))));
        }
        writes.add(Write.ofKey(table, key(), value(12)));
        return writes;
    }

    /** Returns puts and deletes all over a table. */
    List<Write> scattered(String table) {
        return IntStream.range(0, 20)
                .mapToObj(i -> Write.ofKey(table, key(), i % 5 == 0 ? null : value(600)))
                .toList();
    }

    private Write write(String table) {
        int kind = random.nextInt(100);
        if (kind < 3) {
            int from = random.nextInt(keys);
            return new Write(table, key(from), key(from + 1 + random.nextInt(keys / 2)), null);
        }
        int length = kind < 20 ? 0 : kind < 80 ? 100 : kind < 98 ? 1500 : largestValueBytes;
        return Write.ofKey(table, key(), kind < 18 ? null : value(random.nextInt(length + 1)));
    }

    String key() {
        return key(random.nextInt(keys));
    }

    /** A few keys are longer than a block. */
    String key(int number) {
        String group = paddingBytes == 0 ? "" : (1000 + number / 8) + "-".repeat(paddingBytes);
        return group + (100_000 + number) + "-".repeat(number % 97 == 13 ? 5000 : number % 7);
    }

    private String value(int length) {
        return (Long.toString(random.nextLong(), Character.MAX_RADIX) + ' ').repeat((length + 11) / 12);
    }
}
