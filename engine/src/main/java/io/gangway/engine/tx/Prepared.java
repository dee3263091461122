package io.gangway.engine.tx;

import io.gangway.engine.common.Batch;
import io.gangway.engine.common.Keys;
import io.gangway.engine.lock.Claims;
import io.gangway.engine.spi.PreparedBranch;
import io.gangway.io.Text;
import io.gangway.wal.core.Log;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A prepared transaction. Thread-safe.
 *
 * <p>Its outcome is one record, which carries the writes and removes the stored state. Log space for that record is
 * reserved from the prepare on.
 */
public final class Prepared implements PreparedBranch {
    /** The namespaces of ids; the first byte of a key in the hidden table. */
    public enum Space {
        USER((byte) 0),
        XA((byte) 1);

        final byte tag;

        Space(byte tag) {
            this.tag = tag;
        }
    }

    final byte[] key;
    final Claims claims;

    // Written under the commit lock.
    volatile long preparedLsn;
    volatile long outcomeLsn = Long.MAX_VALUE;

    private final PreparedSet set;
    private final ByteBuffer stored;
    private final PreparedState state;

    /** Takes a heap buffer that is positioned at the stored state. */
    Prepared(PreparedSet set, byte[] key, ByteBuffer stored) {
        this.set = set;
        this.key = key;
        this.stored = stored;
        this.state = PreparedState.read(stored);
        this.claims = state.claims(id());
    }

    @Override
    public byte[] id() {
        return Arrays.copyOfRange(key, Keys.TABLE_BYTES + 1, key.length);
    }

    @Override
    public Instant preparedAt() {
        return state.preparedAt();
    }

    @Override
    public void commit() {
        set.resolve(this, true, null);
    }

    @Override
    public void rollback() {
        set.resolve(this, false, null);
    }

    @Override
    public void resolve(boolean commit, byte[] mark) {
        if (mark.length > MAX_MARK_BYTES) {
            throw new IllegalArgumentException("A mark may have " + MAX_MARK_BYTES + " bytes, but has " + mark.length);
        }
        set.resolve(this, commit, mark);
    }

    boolean isIn(Space space) {
        return key[Keys.TABLE_BYTES] == space.tag;
    }

    /** Returns the record that prepares a draft. */
    byte[] record() {
        return stored.array();
    }

    long reservation() {
        long markBytes = Batch.putBytes(key, MAX_MARK_BYTES);
        return Log.reservationFor((int) (state.writes().remaining() + Batch.deleteBytes(key) + markBytes));
    }

    byte[] outcome(boolean commit, byte @Nullable [] mark) {
        byte[] markKey = Keys.of(Keys.MARKS, id());
        ByteBuffer writes = commit ? state.writes().duplicate() : ByteBuffer.allocate(0);
        ByteBuffer record = Batch.allocate(writes.remaining()
                + Batch.deleteBytes(key)
                + (mark == null ? 0 : Batch.putBytes(markKey, mark.length)));
        Batch.delete(record.put(writes), key);
        if (mark != null) {
            Batch.put(record, markKey, mark);
        }
        return record.array();
    }

    @Override
    public String toString() {
        return "prepared transaction " + Text.bytes(id());
    }
}
