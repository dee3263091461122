package io.gangway.twophase.stress;

import io.gangway.Codecs;
import io.gangway.Store;
import io.gangway.Table;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The tables of a stressed store. Each value follows from its place and the id of the commit that wrote it, so a whole
 * state is one id for each cell.
 *
 * @param head holds, under one key, the id of the last commit
 * @param rows tables whose values have a fixed size, mixed sizes with some in extents, and a tiny size
 */
record Tables(Store store, Table<Integer, Integer> head, List<Table<Integer, byte[]>> rows) {
    static final int COUNT = 3;
    static final int KEYS = 400;
    static final int CELLS = COUNT * KEYS;
    static final int HEAD_KEY = 0;

    /** What a cell holds when its key is absent. */
    static final int ABSENT = 0;

    static Tables of(Store store) {
        return new Tables(
                store,
                store.table("head", Codecs.INT, Codecs.INT),
                IntStream.range(0, COUNT)
                        .mapToObj(table -> store.table("rows" + table, Codecs.INT, Codecs.BYTES))
                        .toList());
    }

    static int cell(int table, int key) {
        return table * KEYS + key;
    }

    static byte[] value(int table, int key, int writer) {
        int mixed = key % 19 == 0 ? 4200 + writer % 5000 : 8 + writer * 31 % 600;
        byte[] value = new byte[table == 0 ? 300 : table == 1 ? mixed : 8];
        Arrays.fill(value, (byte) writer);
        return ByteBuffer.wrap(value).putInt(writer).putInt(cell(table, key)).array();
    }

    /** Returns the commit that wrote a value, and fails if it is torn or belongs to another key. */
    static int writerOf(int table, int key, byte[] value) {
        int writer = value == null ? ABSENT : ByteBuffer.wrap(value).getInt();
        if (value != null && !Arrays.equals(value, value(table, key, writer))) {
            throw new AssertionError("Key " + key + " of table " + table + " has a value that nobody wrote");
        }
        return writer;
    }
}
