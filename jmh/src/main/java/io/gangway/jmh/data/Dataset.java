package io.gangway.jmh.data;

import io.gangway.jmh.engines.Session;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Numbered entries. A key is its number and a hash of it, so keys sort by number. A value is incompressible, and a
 * function of the number and a version, so that any read can be checked without keeping the data.
 */
public record Dataset(long keys, int valueBytes) {
    public static final int KEY_BYTES = 16;
    public static final int VALUE_BYTES = 100;
    public static final int BATCH = 1000;

    /** The order in which all entries are written. */
    public enum Order {
        SORTED,
        RANDOM
    }

    public Dataset {
        if (keys < 1 || valueBytes < 1) {
            throw new IllegalArgumentException("A data set needs at least one key, and one byte in each value");
        }
    }

    public Dataset(long keys) {
        this(keys, VALUE_BYTES);
    }

    public static byte[] key(long number) {
        return ByteBuffer.allocate(KEY_BYTES)
                .putLong(number)
                .putLong(number * 0x9E3779B97F4A7C15L)
                .array();
    }

    public byte[] value(long number, int version) {
        byte[] value = new byte[valueBytes];
        new SplittableRandom(number ^ (long) version << 40).nextBytes(value);
        return value;
    }

    /** Throws unless a value that was read is a given version. */
    public void check(long number, int version, byte @Nullable [] found) {
        if (!Arrays.equals(found, value(number, version))) {
            throw new IllegalStateException("Entry " + number + (found == null ? " is missing" : " is wrong"));
        }
    }

    public long randomNumber() {
        return ThreadLocalRandom.current().nextLong(keys);
    }

    public byte[] randomKey() {
        return key(randomNumber());
    }

    public byte[] randomValue() {
        return value(ThreadLocalRandom.current().nextLong(), 0);
    }

    /** Returns new values for keys chosen uniformly. */
    public List<Map.Entry<byte[], byte[]>> randomBatch(int size) {
        List<Map.Entry<byte[], byte[]>> batch = new ArrayList<>(size);
        for (int i = 0; i < size; i++) {
            batch.add(Map.entry(randomKey(), randomValue()));
        }
        return batch;
    }

    /** Returns the size of all keys and values. */
    public long bytes() {
        return keys * (KEY_BYTES + valueBytes);
    }

    /** Writes a version of every entry once, {@value #BATCH} in a commit. */
    public void write(Session session, Order order, int version) throws Exception {
        for (long start = 0; start < keys; start += BATCH) {
            List<Map.Entry<byte[], byte[]>> batch = new ArrayList<>(BATCH);
            for (long i = start; i < Math.min(keys, start + BATCH); i++) {
                long number = order == Order.SORTED ? i : shuffled(i, version);
                batch.add(Map.entry(key(number), value(number, version)));
            }
            session.putAll(batch);
        }
    }

    /** Permutes the numbers without a table: a bijection on their bits, repeated until it lands in range. */
    long shuffled(long number, int seed) {
        int bits = Long.SIZE - Long.numberOfLeadingZeros(keys);
        long mask = (1L << bits) - 1;
        long result = number;
        do {
            for (int round = 0; round < 3; round++) {
                result = (result * 0xBF58476D1CE4E5B9L + seed + round) & mask;
                result ^= result >>> (bits / 2 + 1);
            }
        } while (result >= keys);
        return result;
    }
}
