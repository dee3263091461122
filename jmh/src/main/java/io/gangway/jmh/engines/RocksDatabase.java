package io.gangway.jmh.engines;

import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.FlushOptions;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RateLimiter;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Transaction;
import org.rocksdb.TransactionDB;
import org.rocksdb.TransactionDBOptions;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * RocksJava at its best on few cores, with synced writes, recycled logs, a Bloom filter, and no compression, since the
 * values are random.
 */
final class RocksDatabase implements Database, Session {
    private static final long LOCK_TIMEOUT_MILLIS = 60_000;
    private static final long BYTES_PER_SYNC = 1 << 20;
    private static final long BACKGROUND_BYTES_PER_SECOND = 32 << 20;
    private static final long REFILL_MICROS = 10_000;

    private final Owned owned = new Owned();
    private final Settings settings;
    private final WriteOptions synced;
    private final ReadOptions reads;
    private final RocksDB db;

    RocksDatabase(Path directory, Settings settings) throws RocksDBException {
        RocksDB.loadLibrary();
        this.settings = settings;
        synced = owned.add(new WriteOptions()).setSync(true);
        reads = owned.add(new ReadOptions());
        Options options = owned.add(new Options())
                .setCreateIfMissing(true)
                .setRecycleLogFileNum(4)
                // With more threads than cores, writers that spin take the CPU from the leader that they wait for.
                .setAllowConcurrentMemtableWrite(false)
                .setEnableWriteThreadAdaptiveYield(false)
                .setBytesPerSync(BYTES_PER_SYNC)
                .setWriteBufferSize(settings.bufferBytes())
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setTableFormatConfig(new BlockBasedTableConfig()
                        .setBlockCache(owned.add(new LRUCache(settings.cacheBytes())))
                        .setFilterPolicy(owned.add(new BloomFilter(10))));
        if (settings.goal() == Settings.Goal.LATENCY) {
            options.setRateLimiter(owned.add(new RateLimiter(BACKGROUND_BYTES_PER_SECOND, REFILL_MICROS)));
        }
        if (settings.goal() == Settings.Goal.TRANSACTIONS) {
            TransactionDBOptions locks =
                    owned.add(new TransactionDBOptions()).setTransactionLockTimeout(LOCK_TIMEOUT_MILLIS);
            db = owned.add(TransactionDB.open(options, locks, directory.toString()));
        } else {
            db = owned.add(RocksDB.open(options, directory.toString()));
        }
    }

    @Override
    public Session session() {
        return this;
    }

    /** Fills and retires two logs, so that commits overwrite a recycled file and their syncs change no metadata. */
    @Override
    public void primeLog() throws RocksDBException {
        byte[] mebibyte = new byte[1 << 20];
        try (WriteOptions unsynced = new WriteOptions();
                FlushOptions flush = new FlushOptions().setWaitForFlush(true)) {
            for (int log = 0; log < 2; log++) {
                for (int i = 0; i < settings.bufferMiB() * 5 / 4; i++) {
                    try (WriteBatch filler = new WriteBatch()) {
                        filler.putLogData(mebibyte);
                        db.write(unsynced, filler);
                    }
                }
                // A flush retires the log only if the memtable holds something.
                delete(new byte[0]);
                db.flush(flush);
            }
        }
    }

    @Override
    public void put(byte[] key, byte[] value) throws RocksDBException {
        db.put(synced, key, value);
    }

    @Override
    public void putAll(List<Map.Entry<byte[], byte[]>> entries) throws RocksDBException {
        try (WriteBatch batch = new WriteBatch()) {
            for (Map.Entry<byte[], byte[]> entry : entries) {
                batch.put(entry.getKey(), entry.getValue());
            }
            db.write(synced, batch);
        }
    }

    @Override
    public void delete(byte[] key) throws RocksDBException {
        db.delete(synced, key);
    }

    @Override
    public byte @Nullable [] get(byte[] key) throws RocksDBException {
        return db.get(reads, key);
    }

    @Override
    public void scan(byte[] from, int limit, BiConsumer<byte[], byte[]> visitor) throws RocksDBException {
        try (RocksIterator iterator = db.newIterator(reads)) {
            iterator.seek(from);
            for (int i = 0; i < limit && iterator.isValid(); i++, iterator.next()) {
                visitor.accept(iterator.key(), iterator.value());
            }
            iterator.status();
        }
    }

    @Override
    public void update(byte[][] keys, UnaryOperator<byte[][]> change) throws RocksDBException {
        try (Transaction tx = ((TransactionDB) db).beginTransaction(synced)) {
            byte[][] values = new byte[keys.length][];
            for (int i = 0; i < keys.length; i++) {
                values[i] = tx.getForUpdate(reads, keys[i], true);
            }
            values = change.apply(values);
            for (int i = 0; i < keys.length; i++) {
                tx.put(keys[i], values[i]);
            }
            tx.commit();
        }
    }

    @Override
    public void putInTwoPhases(Xid xid, byte[] key, byte[] value) throws RocksDBException {
        try (Transaction tx = ((TransactionDB) db).beginTransaction(synced)) {
            tx.setName(HexFormat.of().formatHex(xid.getGlobalTransactionId()));
            tx.put(key, value);
            tx.prepare();
            tx.commit();
        }
    }

    @Override
    public void close() throws Exception {
        owned.close();
    }
}
