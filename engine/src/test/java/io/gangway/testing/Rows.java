package io.gangway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Cursor;
import io.gangway.Durability;
import io.gangway.Range;
import io.gangway.ReadAccess;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Transaction;
import java.util.Arrays;

/** A table of numbered rows in bulk, whose values follow from their key and a version. */
public record Rows(Store store, Table<Integer, byte[]> table, int count, int valueBytes) {
    private static final int BATCH_BYTES = 50 * Bytes.KIB;

    public static Rows of(Store store, int count, int valueBytes) {
        return new Rows(store, store.table("rows", Codecs.INT, Codecs.BYTES), count, valueBytes);
    }

    public long userBytes() {
        return (long) count * (Integer.BYTES + valueBytes);
    }

    public byte[] value(int key, int version) {
        return Bytes.noise((long) version << Integer.SIZE | key, valueBytes);
    }

    /** Writes every row, durably, in key order. */
    public Rows write(int version) {
        return write(version, 1);
    }

    /** Writes every row, in an order scattered by a stride that has no factor in common with the count. */
    public Rows write(int version, long stride) {
        return write(version, stride, () -> {});
    }

    /** As {@link #write(int, long)}, with an action after each commit of about 50 KiB. */
    public Rows write(int version, long stride, Runnable afterCommit) {
        int batch = Math.max(1, BATCH_BYTES / valueBytes);
        for (int first = 0; first < count; first += batch) {
            try (Transaction tx = store.begin()) {
                for (int i = first; i < Math.min(count, first + batch); i++) {
                    int key = (int) (i * stride % count);
                    tx.put(table, key, value(key, version));
                }
                tx.commit(Durability.DEFERRED);
            }
            afterCommit.run();
        }
        store.sync();
        return this;
    }

    public void assertVersion(int version) {
        assertVersion(store, version);
    }

    public void assertVersion(ReadAccess reader, int version) {
        int expected = 0;
        try (Cursor<Integer, byte[]> cursor = reader.scan(table, Range.all())) {
            for (; cursor.next(); expected++) {
                if (cursor.key() != expected || !Arrays.equals(cursor.value(), value(expected, version))) {
                    throw new AssertionError("Row " + expected + " is not at version " + version);
                }
            }
        }
        assertThat(expected).as("rows").isEqualTo(count);
    }
}
