package io.gangway.wal.core;

import io.gangway.io.DamageException;
import io.gangway.io.DirectBuffer;
import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Reads frames through a window onto one segment at a time. One thread at a time. */
final class FrameReader implements Closeable {
    private static final int WINDOW_BYTES = 256 << 10;

    private final Disk disk;
    private DirectBuffer window = new DirectBuffer(WINDOW_BYTES);
    private @Nullable Segment open;
    private @Nullable DiskFile file;
    private int windowStart;
    private int windowEnd;

    FrameReader(Disk disk) {
        this.disk = disk;
    }

    /** Returns the header at an offset, if there is one. Nothing at or past {@code stable} is read ahead. */
    @Nullable
    Frame header(Segment segment, int offset, int stable) throws IOException {
        return Frame.read(bytes(segment, offset, Frame.HEADER_BYTES, stable), segment, offset);
    }

    /** Returns a frame's payload, valid until the next call, or null if it fails its checksum. */
    @Nullable
    ByteBuffer payload(Segment segment, Frame frame, int stable) throws IOException {
        int offset = Segment.offsetAt(frame.position()) + Frame.HEADER_BYTES;
        ByteBuffer payload = bytes(segment, offset, frame.length(), stable);
        return Frame.checksumOf(payload) == frame.payloadChecksum() ? payload : null;
    }

    /** Returns a part of a segment, valid until the next call. */
    ByteBuffer bytes(Segment segment, int offset, int length, int stable) throws IOException {
        if (segment != open || offset < windowStart || offset + length > windowEnd) {
            fill(segment, offset, Math.max(length, Math.min(WINDOW_BYTES, stable - offset)));
        }
        return window.bytes().clear().slice(offset - windowStart, length).order(ByteOrder.LITTLE_ENDIAN);
    }

    private void fill(Segment segment, int offset, int length) throws IOException {
        windowEnd = 0;
        if (file == null || segment != open) {
            closeFile();
            file = disk.open(segment.path, Disk.Mode.READ);
            open = segment;
        }
        if (length > window.capacity()) {
            DirectBuffer larger = new DirectBuffer(Integer.highestOneBit(length - 1) << 1);
            window.close();
            window = larger;
        }
        if (!file.readFully(window.bytes().clear().limit(length), offset)) {
            throw new DamageException(segment.path, file.size(), "the segment is cut short");
        }
        windowStart = offset;
        windowEnd = offset + length;
    }

    void closeFile() throws IOException {
        DiskFile closing = file;
        file = null;
        open = null;
        if (closing != null) {
            closing.close();
        }
    }

    @Override
    public void close() throws IOException {
        window.close();
        closeFile();
    }
}
