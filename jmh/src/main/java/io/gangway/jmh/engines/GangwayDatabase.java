package io.gangway.jmh.engines;

import io.gangway.Cursor;
import io.gangway.Options;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.engine.admin.Admin;
import io.gangway.engine.spi.Monitor;
import io.gangway.twophase.ResourceManager;
import io.gangway.twophase.XaConnection;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** Gangway. It needs no state for each client, so it is its own session. */
public final class GangwayDatabase implements Database, Session {
    private final Store store;
    private final Table<byte[], byte[]> table;
    private final ResourceManager resourceManager;
    private final Monitor monitor;
    private final boolean locking;
    private final long checkpointsAtOpen;

    GangwayDatabase(Store store, boolean locking) {
        this.store = store;
        this.table = store.table("data");
        this.resourceManager = ResourceManager.of(store);
        this.monitor = Admin.of(store).monitor();
        this.locking = locking;
        this.checkpointsAtOpen = store.stats().checkpoints();
    }

    public static GangwayDatabase open(Path directory, Options.Builder options) {
        return new GangwayDatabase(Store.open(directory, options.build()), false);
    }

    public static Options.Builder options(Settings settings) {
        return Options.builder().cacheBytes(settings.cacheBytes()).writeBufferBytes(settings.bufferBytes());
    }

    /** Opens watches on keys of 8 bytes, which lie among the first million of a data set, and are never written. */
    @SuppressWarnings("FutureReturnValueIgnored") // the store keeps them
    GangwayDatabase watched(int watches) {
        for (long i = 0; i < watches; i++) {
            byte[] key = ByteBuffer.allocate(Long.BYTES)
                    .putLong(i * 1_000_000 / watches)
                    .array();
            store.watch(table, Range.from(key).and(Range.through(key)));
        }
        return this;
    }

    public Store store() {
        return store;
    }

    public Table<byte[], byte[]> table() {
        return table;
    }

    public Monitor monitor() {
        return monitor;
    }

    /** Throws if a checkpoint has begun since the store opened, for measurements that one would spoil. */
    public void requireNoCheckpoint() {
        if (!Double.isNaN(monitor().checkpointProgress()) || monitor().checkpoints() != checkpointsAtOpen) {
            throw new IllegalStateException("A checkpoint began: this measurement's writes must fit in the buffer");
        }
    }

    @Override
    public Session session() {
        return this;
    }

    @Override
    public OptionalLong flushes() {
        return OptionalLong.of(store.stats().logFlushes());
    }

    @Override
    public void put(byte[] key, byte[] value) {
        store.put(table, key, value);
    }

    @Override
    public void putAll(List<Map.Entry<byte[], byte[]>> entries) {
        store.update(tx -> entries.forEach(entry -> tx.put(table, entry.getKey(), entry.getValue())));
    }

    @Override
    public void delete(byte[] key) {
        store.delete(table, key);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return store.get(table, key);
    }

    @Override
    public void scan(byte[] from, int limit, BiConsumer<byte[], byte[]> visitor) {
        try (Cursor<byte[], byte[]> cursor = store.scan(table, Range.from(from))) {
            for (int i = 0; i < limit && cursor.next(); i++) {
                visitor.accept(cursor.key(), cursor.value());
            }
        }
    }

    @Override
    public void update(byte[][] keys, UnaryOperator<byte[][]> change) {
        store.update(tx -> {
            byte[][] values = new byte[keys.length][];
            for (int i = 0; i < keys.length; i++) {
                values[i] = locking ? tx.getForUpdate(table, keys[i]) : tx.get(table, keys[i]);
            }
            values = change.apply(values);
            for (int i = 0; i < keys.length; i++) {
                tx.put(table, keys[i], values[i]);
            }
        });
    }

    @Override
    public void putInTwoPhases(Xid xid, byte[] key, byte[] value) throws XAException {
        try (XaConnection connection = resourceManager.connect()) {
            XAResource resource = connection.xaResource();
            resource.start(xid, XAResource.TMNOFLAGS);
            connection.put(table, key, value);
            resource.end(xid, XAResource.TMSUCCESS);
            resource.prepare(xid);
            resource.commit(xid, false);
        }
    }

    @Override
    public void close() {
        resourceManager.close();
        store.close();
    }
}
