package io.gangway.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * An open file. Thread-safe, and deaf to interrupts.
 *
 * <p>Buffers must be direct: I/O on a heap buffer leaves a direct one behind in the calling thread.
 */
public interface DiskFile extends Closeable {
    /** Reads some bytes, and returns their count, or -1 at the end of the file. */
    int read(ByteBuffer target, long position) throws IOException;

    /** Writes some bytes, and returns their count. Throws {@link NoSpaceException} on a full disk. */
    int write(ByteBuffer source, long position) throws IOException;

    long size() throws IOException;

    void truncate(long size) throws IOException;

    /**
     * Makes earlier writes and the file's size durable. After a failure they may be lost, although they can still be
     * read and the next sync succeeds.
     */
    void sync(boolean allMetadata) throws IOException;

    /** Hints that a range should start on its way to the disk. */
    default void startWriteback(long position, long length) {}

    /** Hints that a range will not be read again. */
    default void dropFromCache(long position, long length) {}

    /** Fills the target, and returns false if the file ends first. */
    default boolean readFully(ByteBuffer target, long position) throws IOException {
        long start = position - target.position();
        while (target.hasRemaining()) {
            if (read(target, start + target.position()) < 0) {
                return false;
            }
        }
        return true;
    }

    /** Writes all that remains in the source. */
    default void writeFully(ByteBuffer source, long position) throws IOException {
        long start = position - source.position();
        while (source.hasRemaining()) {
            write(source, start + source.position());
        }
    }

    /**
     * As {@link #writeFully}, for a place that will be overwritten block by block. Linux caches a large write in large
     * pages, and each later sync of one block in them is slower.
     */
    default void writeInBlocks(ByteBuffer source, long position) throws IOException {
        writeFully(source, position);
    }
}
