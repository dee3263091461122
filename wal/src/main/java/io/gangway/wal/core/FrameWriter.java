package io.gangway.wal.core;

import io.gangway.io.BufferBudget;
import io.gangway.io.DirectBuffer;
import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import io.gangway.io.Text;
import io.gangway.wal.SyncMethod;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes records to the log as frames, and syncs them. Used by one leader at a time.
 *
 * <p>A segment is synced before the next is touched, so only one ever holds bytes that are not durable.
 */
final class FrameWriter implements Closeable {
    private static final Logger LOG = System.getLogger(FrameWriter.class.getName());
    private static final byte[] ZEROS = new byte[Disk.BLOCK_BYTES];

    private final LogSettings settings;
    private final Segments segments;
    private final int nonce = new SecureRandom().nextInt();
    private final OpenSegments files;
    private final BufferBudget budget;
    private final DirectBuffer small = new DirectBuffer(BufferBudget.SMALL_BYTES, Disk.BLOCK_BYTES);

    /** The buffer in which frames are built: {@link #small}, or a larger one from the budget. */
    private DirectBuffer buffer = small;

    private volatile long durableEnd;
    private @Nullable DiskFile file;
    private Segment segment;
    private long position;
    private int previous;
    private long firstLsnOfSegment = Segment.NO_FRAMES;
    private boolean sealed;

    FrameWriter(LogSettings settings, Segments segments, OpenSegments files, LogScan scan) {
        this.settings = settings;
        this.segments = segments;
        this.files = files;
        this.budget = settings.environment().memory().buffers();
        this.position = scan.end();
        this.durableEnd = scan.end();
        this.segment = segments.at(position);
        this.previous = scan.last() == null ? 0 : scan.last().checksum();
        this.sealed = scan.sealed();
    }

    /** Returns the position below which the log is durable. Any thread may ask. */
    long durableEnd() {
        return durableEnd;
    }

    boolean sealed() {
        return sealed;
    }

    /**
     * Writes and syncs again the flush that ends with a frame. The process that wrote it may have been killed before
     * its sync, or the sync may have failed, which leaves bytes that can be read but will never reach the disk.
     */
    void rewrite(Frame last) throws IOException {
        Segment holder = segments.at(last.position());
        int end = Segment.offsetAt(last.position()) + last.paddedBytes();
        try (DiskFile target = settings.disk().open(holder.path, Disk.Mode.WRITE);
                FrameReader reader = new FrameReader(settings.disk())) {
            for (int offset = Segment.offsetAt(last.durable()); offset < end; offset += buffer.capacity()) {
                target.writeFully(reader.bytes(holder, offset, Math.min(buffer.capacity(), end - offset), end), offset);
            }
            target.sync(false);
        }
    }

    /** Falls back to {@code DSYNC} unless a real write, of zeros to the next free block, works with O_DIRECT. */
    void proveDirect() {
        if (files.method() != SyncMethod.DIRECT) {
            return;
        }
        try (DiskFile probe = settings.disk().open(segment.path, Disk.Mode.DIRECT)) {
            int alignment = settings.disk().directAlignment(settings.directory());
            if (alignment <= 0 || Disk.BLOCK_BYTES % alignment != 0) {
                throw new IOException("it needs an alignment of " + alignment + " bytes");
            }
            probe.writeFully(buffer.bytes().clear().put(ZEROS).flip(), Segment.offsetAt(position));
        } catch (IOException e) {
            files.fallBackTo(SyncMethod.DSYNC);
            LOG.log(
                    Level.WARNING,
                    "O_DIRECT does not work in {0}, so the log uses DSYNC: {1}",
                    Text.quote(settings.directory()),
                    Text.quote(e));
        }
    }

    /** Makes records durable, and returns the space that they took. */
    long flush(List<Payload> records, long firstLsn, long payloadBytes) throws IOException {
        grow(Frame.cost(payloadBytes));
        long usedBytes = 0;
        int index = 0;
        int owed = 0;
        while (index < records.size()) {
            ByteBuffer bytes = startFrame();
            long lsn = firstLsn + index;
            int owedAtStart = owed;
            while (index < records.size() && bytes.remaining() >= (owed > 0 ? 1 : Integer.BYTES)) {
                Payload record = records.get(index);
                if (owed == 0) {
                    owed = record.length();
                    bytes.putInt(owed);
                }
                int part = Math.min(owed, bytes.remaining());
                record.copyTo(bytes, record.length() - owed, part);
                owed -= part;
                index += owed == 0 ? 1 : 0;
            }
            usedBytes += writeFrame(bytes, lsn, owedAtStart, false);
        }
        sync();
        if (buffer != small && budget.isTight()) {
            shrink();
        }
        return usedBytes;
    }

    /** Durably writes a seal, which may leave the rest of its segment unused. */
    void seal(long nextLsn, boolean endsSegment) throws IOException {
        writeFrame(startFrame(), nextLsn, 0, endsSegment);
        sync();
    }

    /** Switches to a larger buffer if the budget has one. If not, the flush still works, in more writes. */
    private void grow(long wantedBytes) {
        long capacity =
                Math.min(Math.min(Frame.MAX_BYTES, budget.largestBytes()), Long.highestOneBit(wantedBytes - 1) << 1);
        DirectBuffer larger = capacity > buffer.capacity() ? budget.tryAllocate((int) capacity) : null;
        if (larger != null) {
            shrink();
            buffer = larger;
        }
    }

    private void shrink() {
        if (buffer != small) {
            buffer.close();
            buffer = small;
        }
    }

    private ByteBuffer startFrame() throws IOException {
        if (Segment.numberAt(position) != segment.number) {
            sync();
            closeFile();
            segment = segments.at(position);
        }
        int room = Math.min(buffer.capacity(), segment.size - Segment.offsetAt(position));
        return buffer.bytes().clear().limit(room).position(Frame.HEADER_BYTES);
    }

    private int writeFrame(ByteBuffer bytes, long lsn, int owed, boolean endsSegment) throws IOException {
        int length = bytes.position() - Frame.HEADER_BYTES;
        Frame frame = new Frame(0, 0, position, durableEnd, lsn, length, owed, previous, nonce, endsSegment);
        previous = frame.write(bytes, segment.salt);
        bytes.put(ZEROS, 0, frame.paddedBytes() - bytes.position());
        file().writeFully(bytes.flip(), Segment.offsetAt(position));
        if (position == Segment.startOf(segment.number)) {
            firstLsnOfSegment = frame.firstWholeLsn();
        }
        position = frame.end(segment);
        sealed = length == 0;
        return frame.paddedBytes();
    }

    private void sync() throws IOException {
        if (durableEnd == position) {
            return;
        }
        SyncMethod method = files.method();
        if (method == SyncMethod.FDATASYNC || method == SyncMethod.FSYNC) {
            file().sync(method == SyncMethod.FSYNC);
        }
        if (segment.firstLsn == Segment.NO_FRAMES) {
            segment.firstLsn = firstLsnOfSegment;
        }
        durableEnd = position;
    }

    /** Opens the segment that the next frame goes to. */
    void open() throws IOException {
        file();
    }

    private DiskFile file() throws IOException {
        if (file == null) {
            file = files.take(segment);
        }
        return file;
    }

    private void closeFile() throws IOException {
        DiskFile closing = file;
        file = null;
        if (closing != null) {
            closing.close();
        }
    }

    @Override
    public void close() throws IOException {
        shrink();
        small.close();
        closeFile();
    }
}
