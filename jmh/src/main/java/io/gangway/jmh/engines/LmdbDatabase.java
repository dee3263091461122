package io.gangway.jmh.engines;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.lmdbjava.Cursor;
import org.lmdbjava.Dbi;
import org.lmdbjava.DbiFlags;
import org.lmdbjava.Env;
import org.lmdbjava.EnvFlags;
import org.lmdbjava.GetOp;
import org.lmdbjava.Txn;

/** lmdbjava, on direct buffers, with a read transaction that each session renews. Its cache is the kernel's. */
final class LmdbDatabase implements Database {
    static {
        // It is read when Env is first used, and lmdbjava's documentation recommends it for speed.
        System.setProperty(Env.DISABLE_CHECKS_PROP, "true");
    }

    private final Owned owned = new Owned();
    private final Env<ByteBuffer> env;
    private final Dbi<ByteBuffer> db;

    LmdbDatabase(Path directory) {
        env = owned.add(
                Env.create().setMapSize(1L << 38).setMaxReaders(2048).open(directory.toFile(), EnvFlags.MDB_NOTLS));
        db = env.openDbi("data", DbiFlags.MDB_CREATE);
    }

    @Override
    public Session session() {
        return new Client();
    }

    @Override
    public void close() throws Exception {
        owned.close();
    }

    private static byte[] copy(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return bytes;
    }

    private final class Client implements Session {
        private final ByteBuffer keyBuffer = ByteBuffer.allocateDirect(env.getMaxKeySize());
        private final Txn<ByteBuffer> reader = owned.add(env.txnRead());
        private ByteBuffer valueBuffer = ByteBuffer.allocateDirect(0);

        Client() {
            reader.reset();
        }

        private ByteBuffer direct(byte[] key) {
            return keyBuffer.clear().put(key).flip();
        }

        private void write(Txn<ByteBuffer> tx, byte[] key, byte[] value) {
            if (valueBuffer.capacity() < value.length) {
                valueBuffer = ByteBuffer.allocateDirect(value.length);
            }
            db.put(tx, direct(key), valueBuffer.clear().put(value).flip());
        }

        @Override
        public void putAll(List<Map.Entry<byte[], byte[]>> entries) {
            try (Txn<ByteBuffer> tx = env.txnWrite()) {
                entries.forEach(entry -> write(tx, entry.getKey(), entry.getValue()));
                tx.commit();
            }
        }

        @Override
        public void delete(byte[] key) {
            db.delete(direct(key));
        }

        @Override
        public byte @Nullable [] get(byte[] key) {
            reader.renew();
            try {
                ByteBuffer value = db.get(reader, direct(key));
                return value == null ? null : copy(value);
            } finally {
                reader.reset();
            }
        }

        @Override
        public void scan(byte[] from, int limit, BiConsumer<byte[], byte[]> visitor) {
            reader.renew();
            try (Cursor<ByteBuffer> cursor = db.openCursor(reader)) {
                boolean found = cursor.get(direct(from), GetOp.MDB_SET_RANGE);
                for (int i = 0; i < limit && found; i++, found = cursor.next()) {
                    visitor.accept(copy(cursor.key()), copy(cursor.val()));
                }
            } finally {
                reader.reset();
            }
        }

        @Override
        public void update(byte[][] keys, UnaryOperator<byte[][]> change) {
            try (Txn<ByteBuffer> tx = env.txnWrite()) {
                byte[][] values = new byte[keys.length][];
                for (int i = 0; i < keys.length; i++) {
                    values[i] = copy(db.get(tx, direct(keys[i])));
                }
                values = change.apply(values);
                for (int i = 0; i < keys.length; i++) {
                    write(tx, keys[i], values[i]);
                }
                tx.commit();
            }
        }
    }
}
