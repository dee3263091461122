package io.gangway.engine.record;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.MalformedException;
import io.gangway.engine.common.Keys;
import io.gangway.io.Text;
import java.nio.ByteBuffer;
import java.util.Set;

/**
 * A table's entry in the catalog.
 *
 * <pre>
 * 0  u32  id, with the top bit set if the table is unlogged
 * 4  u8   codec of the keys; 0 unless it is built in
 * 5  u8   codec of the values
 *  6  u32  features that a reader must know, of which there are none yet; format version 1 ends before it
 * </pre>
 */
public record TableEntry(String name, int id, int keyCodec, int valueCodec) {
    public static final int MAX_NAME_BYTES = 255;

    private static final int ID = 0;
    private static final int KEY_CODEC = 4;
    private static final int VALUE_CODEC = 5;
    private static final int FEATURES = 6;
    private static final int BYTES = 10;

    /** Returns the entry that salvage gives a table which has keys, but has lost its own. */
    public static TableEntry madeUp(int id, Set<String> takenNames) {
        String name = madeUpName(id);
        while (takenNames.contains(name)) {
            name += "x";
        }
        return new TableEntry(name, id, 0, 0);
    }

    private static String madeUpName(int id) {
        return "salvaged-" + numberOf(id);
    }

    static TableEntry read(String name, ByteBuffer value) {
        boolean hasFeatures = value.remaining() == BYTES;
        if ((!hasFeatures && value.remaining() != FEATURES) || !isUsersTable(value.getInt(ID))) {
            throw new MalformedException("has a malformed entry for table " + Text.quote(name));
        }
        if (hasFeatures && value.getInt(FEATURES) != 0) {
            throw new MalformedException("has table " + Text.quote(name) + " with features " + value.getInt(FEATURES)
                    + ", which need a newer Gangway");
        }
        return new TableEntry(name, value.getInt(ID), value.get(KEY_CODEC), value.get(VALUE_CODEC));
    }

    /** Says whether an id is one that a user's table can have. */
    public static boolean isUsersTable(int id) {
        return numberOf(id) >= Keys.FIRST_USER_TABLE && numberOf(id) < Integer.MAX_VALUE;
    }

    /** Returns an id without the flag for unlogged tables. Both kinds draw these numbers from one counter. */
    public static int numberOf(int id) {
        return id & ~Keys.UNLOGGED;
    }

    byte[] value() {
        return Batch.allocate(BYTES)
                .putInt(ID, id)
                .put(KEY_CODEC, (byte) keyCodec)
                .put(VALUE_CODEC, (byte) valueCodec)
                .array();
    }

    public int number() {
        return numberOf(id);
    }

    public boolean unlogged() {
        return id != number();
    }

    /** Says whether this looks like one of {@link #madeUp}. */
    public boolean isMadeUp() {
        return name.matches(madeUpName(id) + "x*");
    }
}
