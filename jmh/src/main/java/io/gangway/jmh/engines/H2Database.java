package io.gangway.jmh.engines;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import javax.transaction.xa.Xid;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.WriteBuffer;
import org.h2.mvstore.tx.Transaction;
import org.h2.mvstore.tx.TransactionMap;
import org.h2.mvstore.tx.TransactionStore;
import org.h2.mvstore.type.BasicDataType;
import org.h2.mvstore.type.ByteArrayDataType;
import org.jspecify.annotations.Nullable;

/** H2's MVStore under its TransactionStore, with a commit and a sync of the store after each transaction. */
public final class H2Database implements Database, Session {
    private static final int LOCK_TIMEOUT_MILLIS = 60_000;

    private final MVStore store;
    private final TransactionStore transactions;

    /** The map in a read-committed transaction that never writes, which spares each read a transaction. */
    private final TransactionMap<byte[], byte[]> committed;

    H2Database(Path directory, Settings settings) {
        store = new MVStore.Builder()
                .fileName(directory.resolve("data.mv").toString())
                .cacheSize(settings.cacheMiB() + settings.bufferMiB())
                .open();
        transactions = new TransactionStore(store);
        transactions.init();
        transactions.endLeftoverTransactions();
        committed = transactions.begin().openMap("data", Keys.INSTANCE, ByteArrayDataType.INSTANCE);
    }

    @Override
    public Session session() {
        return this;
    }

    private Transaction run(Consumer<TransactionMap<byte[], byte[]>> work) {
        Transaction tx = transactions.begin();
        tx.setTimeoutMillis(LOCK_TIMEOUT_MILLIS);
        work.accept(committed.getInstance(tx));
        return tx;
    }

    private void commit(Transaction tx) {
        tx.commit();
        sync();
    }

    private void sync() {
        store.commit();
        store.sync();
    }

    @Override
    public void putAll(List<Map.Entry<byte[], byte[]>> entries) {
        commit(run(map -> entries.forEach(entry -> map.put(entry.getKey(), entry.getValue()))));
    }

    @Override
    public void delete(byte[] key) {
        commit(run(map -> map.remove(key)));
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return committed.getImmediate(key);
    }

    @Override
    public void scan(byte[] from, int limit, BiConsumer<byte[], byte[]> visitor) {
        var entries = committed.entryIterator(from, null);
        Map.Entry<byte[], byte[]> entry;
        for (int i = 0; i < limit && (entry = entries.fetchNext()) != null; i++) {
            visitor.accept(entry.getKey(), entry.getValue());
        }
    }

    @Override
    public void update(byte[][] keys, UnaryOperator<byte[][]> change) {
        commit(run(map -> {
            byte[][] values = change.apply(Arrays.stream(keys).map(map::lock).toArray(byte[][]::new));
            for (int i = 0; i < keys.length; i++) {
                map.put(keys[i], values[i]);
            }
        }));
    }

    @Override
    public void putInTwoPhases(Xid xid, byte[] key, byte[] value) {
        Transaction tx = run(map -> map.put(key, value));
        tx.setName(xid.toString());
        tx.prepare();
        sync();
        commit(tx);
    }

    @Override
    public void close() {
        committed.getTransaction().commit();
        transactions.close();
        store.close();
    }

    /** Byte strings in unsigned order. H2 records the class's name, and finds the instance by reflection. */
    public static final class Keys extends BasicDataType<byte[]> {
        public static final Keys INSTANCE = new Keys();

        @Override
        public int compare(byte[] a, byte[] b) {
            return Arrays.compareUnsigned(a, b);
        }

        @Override
        public int getMemory(byte[] key) {
            return ByteArrayDataType.INSTANCE.getMemory(key);
        }

        @Override
        public void write(WriteBuffer buffer, byte[] key) {
            ByteArrayDataType.INSTANCE.write(buffer, key);
        }

        @Override
        public byte[] read(ByteBuffer buffer) {
            return ByteArrayDataType.INSTANCE.read(buffer);
        }

        @Override
        public byte[][] createStorage(int size) {
            return new byte[size][];
        }
    }
}
