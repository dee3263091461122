package io.gangway.jmh.engines;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;

/** The disk's own limit for a lone client: a write of the next block of a zero-filled file, and an fdatasync. */
final class BareFile implements Database, Session {
    private static final int BLOCK_BYTES = 4096;
    private static final int FILE_BYTES = 16 << 20;

    private final ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 20);
    private final FileChannel file;
    private long position;

    BareFile(Path directory) throws IOException {
        file = FileChannel.open(directory.resolve("bare"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        while (position < FILE_BYTES) {
            write(BLOCK_BYTES);
        }
        file.force(true);
    }

    private void write(int bytes) throws IOException {
        buffer.clear().limit(bytes);
        while (buffer.hasRemaining()) {
            position += file.write(buffer, position);
        }
    }

    @Override
    public Session session() {
        return this;
    }

    @Override
    public synchronized void put(byte[] key, byte[] value) throws IOException {
        int bytes = (buffer.clear().put(key).put(value).position() + BLOCK_BYTES - 1) & -BLOCK_BYTES;
        if (position + bytes > FILE_BYTES) {
            position = 0;
        }
        write(bytes);
        file.force(false);
    }

    @Override
    public void putAll(List<Map.Entry<byte[], byte[]>> entries) {
        throw onlyPuts();
    }

    @Override
    public void delete(byte[] key) {
        throw onlyPuts();
    }

    @Override
    public byte[] get(byte[] key) {
        throw onlyPuts();
    }

    @Override
    public void scan(byte[] from, int limit, BiConsumer<byte[], byte[]> visitor) {
        throw onlyPuts();
    }

    @Override
    public void update(byte[][] keys, UnaryOperator<byte[][]> change) {
        throw onlyPuts();
    }

    private static UnsupportedOperationException onlyPuts() {
        return new UnsupportedOperationException("The bare baseline only takes single puts");
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
