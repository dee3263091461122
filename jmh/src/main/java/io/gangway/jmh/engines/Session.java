package io.gangway.jmh.engines;

import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * One client of a {@link Database}. Every write is one atomic commit, durable on return. Every read sees all the
 * commits that have returned.
 */
public interface Session {
    default void put(byte[] key, byte[] value) throws Exception {
        putAll(List.of(Map.entry(key, value)));
    }

    void putAll(List<Map.Entry<byte[], byte[]>> entries) throws Exception;

    void delete(byte[] key) throws Exception;

    byte @Nullable [] get(byte[] key) throws Exception;

    /** Visits the first entries at or after a key, in unsigned order. */
    void scan(byte[] from, int limit, BiConsumer<byte[], byte[]> visitor) throws Exception;

    /**
     * Reads the keys, which exist and are sorted so that locks cannot deadlock, and writes the changed values, in a
     * serializable transaction.
     */
    void update(byte[][] keys, UnaryOperator<byte[][]> change) throws Exception;

    /** Writes in a transaction that is prepared, durably, and then committed, durably. */
    default void putInTwoPhases(Xid xid, byte[] key, byte[] value) throws Exception {
        throw new UnsupportedOperationException("This engine has no two-phase commit");
    }
}
