package io.gangway.engine.archive;

import io.gangway.engine.common.Keys;
import io.gangway.io.DamageException;
import io.gangway.io.DirectBuffer;
import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import io.gangway.io.Resources;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads one file of an archive from its start, as far as its {@link EndMark} says, or else its size. One thread. */
final class FileInput implements Closeable {
    private static final int BUFFER_BYTES = 64 << 10;

    private final Path path;
    private final Resources resources = new Resources();
    private final DiskFile file;
    private final ByteBuffer buffer;
    private final byte[] tail;
    private final long length;

    /** Where the mark's copy of the last block takes over from the file. */
    private final long tailOffset;

    private final long fileBytes;

    /** Where the bytes in the buffer end. */
    private long filledTo;

    FileInput(Disk disk, Path path, @Nullable EndMark mark) throws IOException {
        this.path = path;
        try {
            file = resources.add(disk.open(path, Disk.Mode.READ));
            buffer = resources.add(new DirectBuffer(BUFFER_BYTES)).bytes().limit(0);
            tail = mark == null ? Keys.EMPTY : mark.tail();
            fileBytes = file.size();
            length = mark == null ? fileBytes : mark.length();
            tailOffset = length - tail.length;
        } catch (IOException | RuntimeException | Error e) {
            resources.closeAfter(e);
            throw e;
        }
    }

    Path path() {
        return path;
    }

    long position() {
        return filledTo - buffer.remaining();
    }

    long remaining() {
        return length - position();
    }

    /**
     * Throws if the file ends before so many more bytes, whatever its mark says. Call it before allocating for them.
     */
    void checkHolds(long count) throws DamageException {
        if (Math.min(position() + count, tailOffset) > fileBytes) {
            throw cutShort(fileBytes);
        }
    }

    int readByte() throws IOException {
        return Byte.toUnsignedInt(filled().get());
    }

    int readInt() throws IOException {
        return readByte() | readByte() << 8 | readByte() << 16 | readByte() << 24;
    }

    void readFully(byte[] target, int offset, int count) throws IOException {
        for (int done = 0, part; done < count; done += part) {
            part = Math.min(count - done, filled().remaining());
            buffer.get(target, offset + done, part);
        }
    }

    private ByteBuffer filled() throws IOException {
        if (!buffer.hasRemaining()) {
            long inFile = Math.min(tailOffset, fileBytes) - filledTo;
            if (filledTo == tailOffset && tail.length > 0) {
                buffer.clear().put(tail);
            } else if (inFile <= 0
                    || !file.readFully(buffer.clear().limit((int) Math.min(BUFFER_BYTES, inFile)), filledTo)) {
                throw cutShort(file.size());
            }
            filledTo += buffer.flip().remaining();
        }
        return buffer;
    }

    private DamageException cutShort(long size) {
        return damage(size, "the file is cut short");
    }

    DamageException damage(long offset, String what) {
        return new DamageException(path, offset, what);
    }

    @Override
    public void close() throws IOException {
        resources.close();
    }
}
