package io.gangway.jmh.engines;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import jetbrains.exodus.ArrayByteIterable;
import jetbrains.exodus.ByteIterable;
import jetbrains.exodus.env.Cursor;
import jetbrains.exodus.env.Environment;
import jetbrains.exodus.env.EnvironmentConfig;
import jetbrains.exodus.env.Environments;
import jetbrains.exodus.env.Store;
import jetbrains.exodus.env.StoreConfig;
import jetbrains.exodus.env.Transaction;
import org.jspecify.annotations.Nullable;

/** Xodus, with durable writes. Its transactions are exclusive, because concurrent ones would replay each other. */
final class XodusDatabase implements Database, Session {
    private final Environment environment;
    private final Store store;

    XodusDatabase(Path directory, Settings settings) {
        EnvironmentConfig config = new EnvironmentConfig()
                .setLogDurableWrite(true)
                .setMemoryUsage(settings.memoryBytes())
                .setEnvGatherStatistics(false)
                .setManagementEnabled(false);
        environment = Environments.newInstance(directory.toFile(), config);
        store = environment.computeInTransaction(
                tx -> environment.openStore("data", StoreConfig.WITHOUT_DUPLICATES, tx));
    }

    private static byte[] copy(ByteIterable bytes) {
        return Arrays.copyOf(bytes.getBytesUnsafe(), bytes.getLength());
    }

    private void write(Transaction tx, byte[] key, byte[] value) {
        store.put(tx, new ArrayByteIterable(key), new ArrayByteIterable(value));
    }

    private byte @Nullable [] read(Transaction tx, byte[] key) {
        ByteIterable value = store.get(tx, new ArrayByteIterable(key));
        return value == null ? null : copy(value);
    }

    @Override
    public Session session() {
        return this;
    }

    @Override
    public void putAll(List<Map.Entry<byte[], byte[]>> entries) {
        environment.executeInExclusiveTransaction(
                tx -> entries.forEach(entry -> write(tx, entry.getKey(), entry.getValue())));
    }

    @Override
    public void delete(byte[] key) {
        environment.executeInExclusiveTransaction(tx -> store.delete(tx, new ArrayByteIterable(key)));
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        Transaction tx = environment.beginReadonlyTransaction();
        try {
            return read(tx, key);
        } finally {
            tx.abort();
        }
    }

    @Override
    public void scan(byte[] from, int limit, BiConsumer<byte[], byte[]> visitor) {
        environment.executeInReadonlyTransaction(tx -> {
            try (Cursor cursor = store.openCursor(tx)) {
                boolean found = cursor.getSearchKeyRange(new ArrayByteIterable(from)) != null;
                for (int i = 0; i < limit && found; i++, found = cursor.getNext()) {
                    visitor.accept(copy(cursor.getKey()), copy(cursor.getValue()));
                }
            }
        });
    }

    @Override
    public void update(byte[][] keys, UnaryOperator<byte[][]> change) {
        environment.executeInExclusiveTransaction(tx -> {
            byte[][] values =
                    change.apply(Arrays.stream(keys).map(key -> read(tx, key)).toArray(byte[][]::new));
            for (int i = 0; i < keys.length; i++) {
                write(tx, keys[i], values[i]);
            }
        });
    }

    @Override
    public void close() {
        environment.close();
    }
}
