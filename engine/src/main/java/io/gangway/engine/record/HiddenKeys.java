package io.gangway.engine.record;

import io.gangway.engine.batch.MalformedException;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.io.Text;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The entries of the hidden tables, and their one decoder. It refuses whatever is not listed here, since to guess at an
 * entry of a newer version would be to misread it.
 *
 * <pre>
 * table  rest of the key           value
 * 0      u8 0                      u32 the next table id; never deleted
 * 0      u8 1, a name in UTF-8     a {@link TableEntry}
 * 1      a {@link PreparedId}      a {@link PreparedState}
 * 2      the id of an XA branch    its heuristic outcome
 *  3      a name in UTF-8             i64 the first number that the sequence has not reserved; never deleted
 * 4      any                       what the members of a cluster know of each other; see the package replica
 * </pre>
 */
public final class HiddenKeys {
    public static final int CATALOG = 0;
    public static final int PREPARED = 1;
    public static final int HEURISTICS = 2;
    public static final int SEQUENCES = 3;
    public static final int CLUSTER = 4;

    /** The keys of all hidden tables, including those that have no use yet. */
    public static final KeyRange ALL = new KeyRange(Keys.of(0, Keys.EMPTY), Keys.of(Keys.FIRST_USER_TABLE, Keys.EMPTY));

    private static final byte KIND_NEXT_ID = 0;
    private static final byte KIND_TABLE = 1;

    // Offsets within a key of the catalog, or of a prepared transaction.
    private static final int KIND = Keys.TABLE_BYTES;
    private static final int NAME = KIND + 1;

    private HiddenKeys() {}

    public static boolean isHidden(int table) {
        return table >= 0 && table < Keys.FIRST_USER_TABLE;
    }

    static byte[] ofNextTableId() {
        return key(CATALOG, KIND_NEXT_ID, Keys.EMPTY);
    }

    static byte[] ofTable(String name) {
        return key(CATALOG, KIND_TABLE, name.getBytes(StandardCharsets.UTF_8));
    }

    static byte[] ofPrepared(PreparedId id) {
        return key(PREPARED, id.space().tag, id.bytes());
    }

    static byte[] ofHeuristic(byte[] branchId) {
        return Keys.of(HEURISTICS, branchId);
    }

    public static byte[] ofSequence(String name) {
        return Keys.of(SEQUENCES, name.getBytes(StandardCharsets.UTF_8));
    }

    private static byte[] key(int table, byte kind, byte[] name) {
        return ByteBuffer.allocate(NAME + name.length)
                .putInt(table)
                .put(kind)
                .put(name)
                .array();
    }

    /**
     * Decodes a write to a hidden key.
     *
     * @param value a heap buffer that must not change afterwards, or null for a delete
     * @throws MalformedException if the key is unknown, or its value does not fit it
     */
    public static HiddenChange decode(byte[] key, @Nullable ByteBuffer value) {
        ByteBuffer bytes = value == null ? null : value.slice().order(ByteOrder.LITTLE_ENDIAN);
        HiddenChange change = key.length < NAME && !Arrays.equals(key, ofSequence(""))
                ? null
                : switch (Keys.table(key)) {
                    case CATALOG -> decodeCatalog(key, bytes);
                    case PREPARED -> decodePrepared(key, bytes);
                    case HEURISTICS -> new HiddenChange.Heuristic();
                    case SEQUENCES -> decodeSequence(key, bytes);
                    case CLUSTER -> new HiddenChange.Replication();
                    default -> null;
                };
        if (change == null) {
            throw new MalformedException("has the unknown hidden key " + Text.bytes(key));
        }
        return change;
    }

    private static @Nullable HiddenChange decodeCatalog(byte[] key, @Nullable ByteBuffer value) {
        if (Arrays.equals(key, ofNextTableId())) {
            if (value == null || value.remaining() != Integer.BYTES || value.getInt(0) < Keys.FIRST_USER_TABLE) {
                throw new MalformedException("has a malformed next table id");
            }
            return new HiddenChange.NextTableId(value.getInt(0));
        }
        String name = new String(key, NAME, key.length - NAME, StandardCharsets.UTF_8);
        if (key.length - NAME > TableEntry.MAX_NAME_BYTES || !Arrays.equals(key, ofTable(name))) {
            return null;
        }
        return value == null
                ? new HiddenChange.TableDropped(name)
                : new HiddenChange.TableCreated(TableEntry.read(name, value));
    }

    private static @Nullable HiddenChange decodeSequence(byte[] key, @Nullable ByteBuffer value) {
        String name = new String(Keys.userKey(key), StandardCharsets.UTF_8);
        if (key.length - Keys.TABLE_BYTES > TableEntry.MAX_NAME_BYTES || !Arrays.equals(key, ofSequence(name))) {
            return null;
        }
        if (value == null || value.remaining() != Long.BYTES || value.getLong(0) < 1) {
            throw new MalformedException("has a malformed entry for sequence " + Text.quote(name));
        }
        return new HiddenChange.SequenceReserved(name, value.getLong(0));
    }

    private static @Nullable HiddenChange decodePrepared(byte[] key, @Nullable ByteBuffer value) {
        for (PreparedId.Space space : PreparedId.Space.values()) {
            if (space.tag == key[KIND] && PreparedId.isValidLength(key.length - NAME)) {
                PreparedId id = new PreparedId(space, Arrays.copyOfRange(key, NAME, key.length));
                return value == null
                        ? new HiddenChange.Resolved(id)
                        : new HiddenChange.Prepared(PreparedState.read(id, value));
            }
        }
        return null;
    }
}
