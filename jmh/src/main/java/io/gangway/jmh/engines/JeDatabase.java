package io.gangway.jmh.engines;

import com.sleepycat.je.Cursor;
import com.sleepycat.je.CursorConfig;
import com.sleepycat.je.DatabaseConfig;
import com.sleepycat.je.DatabaseEntry;
import com.sleepycat.je.Durability;
import com.sleepycat.je.EnvironmentConfig;
import com.sleepycat.je.LockMode;
import com.sleepycat.je.OperationStatus;
import com.sleepycat.je.Transaction;
import com.sleepycat.je.XAEnvironment;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** Berkeley DB Java Edition, with {@code COMMIT_SYNC}. */
final class JeDatabase implements Database, Session {
    private final XAEnvironment environment;
    private final com.sleepycat.je.Database db;

    JeDatabase(Path directory, Settings settings) {
        EnvironmentConfig config = new EnvironmentConfig();
        config.setAllowCreate(true).setTransactional(true).setLockTimeout(1, TimeUnit.MINUTES);
        config.setDurability(Durability.COMMIT_SYNC).setCacheSize(settings.memoryBytes());
        environment = new XAEnvironment(directory.toFile(), config);
        db = environment.openDatabase(
                null, "data", new DatabaseConfig().setAllowCreate(true).setTransactional(true));
    }

    @Override
    public Session session() {
        return this;
    }

    @Override
    public void put(byte[] key, byte[] value) {
        db.put(null, new DatabaseEntry(key), new DatabaseEntry(value));
    }

    @Override
    public void putAll(List<Map.Entry<byte[], byte[]>> entries) {
        Transaction tx = environment.beginTransaction(null, null);
        entries.forEach(entry -> db.put(tx, new DatabaseEntry(entry.getKey()), new DatabaseEntry(entry.getValue())));
        tx.commit();
    }

    @Override
    public void delete(byte[] key) {
        db.delete(null, new DatabaseEntry(key));
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return read(null, key, LockMode.DEFAULT);
    }

    private byte @Nullable [] read(@Nullable Transaction tx, byte[] key, LockMode mode) {
        DatabaseEntry value = new DatabaseEntry();
        return db.get(tx, new DatabaseEntry(key), value, mode) == OperationStatus.SUCCESS ? value.getData() : null;
    }

    @Override
    public void scan(byte[] from, int limit, BiConsumer<byte[], byte[]> visitor) {
        DatabaseEntry key = new DatabaseEntry(from);
        DatabaseEntry value = new DatabaseEntry();
        try (Cursor cursor = db.openCursor(null, new CursorConfig().setNonSticky(true))) {
            OperationStatus status = cursor.getSearchKeyRange(key, value, LockMode.DEFAULT);
            for (int i = 0; i < limit && status == OperationStatus.SUCCESS; i++) {
                visitor.accept(key.getData(), value.getData());
                status = cursor.getNext(key, value, LockMode.DEFAULT);
            }
        }
    }

    @Override
    public void update(byte[][] keys, UnaryOperator<byte[][]> change) {
        Transaction tx = environment.beginTransaction(null, null);
        byte[][] values = new byte[keys.length][];
        for (int i = 0; i < keys.length; i++) {
            values[i] = read(tx, keys[i], LockMode.RMW);
        }
        values = change.apply(values);
        for (int i = 0; i < keys.length; i++) {
            db.put(tx, new DatabaseEntry(keys[i]), new DatabaseEntry(values[i]));
        }
        tx.commit();
    }

    @Override
    public void putInTwoPhases(Xid xid, byte[] key, byte[] value) throws XAException {
        // Between start and end, the branch is the thread's transaction.
        environment.start(xid, XAResource.TMNOFLAGS);
        put(key, value);
        environment.end(xid, XAResource.TMSUCCESS);
        if (environment.prepare(xid) != XAResource.XA_OK) {
            throw new IllegalStateException("The write did not join the branch");
        }
        environment.commit(xid, false);
    }

    @Override
    public void close() {
        db.close();
        environment.close();
    }
}
