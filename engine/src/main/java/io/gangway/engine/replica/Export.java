package io.gangway.engine.replica;

import io.gangway.StoreException;
import io.gangway.engine.Engine;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.page.Identity;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.Scan;
import io.gangway.wal.core.Log;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of a member's store, its books included, as a stream from which another member builds its copy. It is read
 * from the store as it is asked for, so it needs no disk space. One thread at a time.
 *
 * <pre>
 * big-endian: u8 format version; u64 and u64 the store's id; i64 LSN, i64 time and u64 hash of its last record;
 * each entry: u16 key length, u32 value length, i64 deadline, key, value;
 * u16 0; u32 CRC32C of the bytes before
 * </pre>
 */
final class Export extends InputStream {
    private static final byte VERSION = 1;
    private static final int ENTRY_BYTES = Short.BYTES + Integer.BYTES + Deadline.BYTES;

    /** What a stream holds. Its entries can be taken once, and throw {@link UncheckedIOException}. */
    record Content(UUID store, HistoryPoint point, Changes entries) {}

    private final Pin pin;
    private final Scan scan;
    private final CRC32C checksum = new CRC32C();
    private final Deque<ByteBuffer> parts = new ArrayDeque<>();
    private boolean ended;

    /** Nothing may be applied meanwhile. */
    Export(Engine engine) {
        Content content = contentOf(engine, Changes.NONE);
        pin = engine.state().views().pin(Pin.Use.MAINTENANCE);
        scan = pin.scanStored(KeyRange.LOGGED);
        add(Entry.putMember(ByteBuffer.allocate(1 + 5 * Long.BYTES).put(VERSION), content.store)
                .putLong(content.point.lsn())
                .putLong(content.point.timeMicros())
                .putLong(content.point.hash())
                .array());
    }

    /** Describes some entries as those of a store's last record. */
    static Content contentOf(Engine engine, Changes entries) {
        Identity identity = engine.pages().identity();
        engine.state().lock.lock();
        try {
            return new Content(
                    identity == null ? UUID.randomUUID() : identity.store(),
                    engine.state().marks().point(),
                    entries);
        } finally {
            engine.state().lock.unlock();
        }
    }

    private void add(byte[] part) {
        checksum.update(part);
        parts.add(ByteBuffer.wrap(part));
    }

    private void readOn() {
        if (scan.next()) {
            byte[] key = scan.key();
            byte[] value = scan.value();
            add(ByteBuffer.allocate(ENTRY_BYTES + key.length)
                    .putChar((char) key.length)
                    .putInt(value.length)
                    .putLong(scan.deadline())
                    .put(key)
                    .array());
            add(value);
        } else {
            add(new byte[Short.BYTES]);
            parts.add(ByteBuffer.allocate(Integer.BYTES).putInt(0, (int) checksum.getValue()));
            ended = true;
        }
    }

    @Override
    public int read(byte[] target, int offset, int length) {
        int done = 0;
        while (done < length && !(ended && parts.isEmpty())) {
            if (parts.isEmpty()) {
                readOn();
            }
            ByteBuffer part = parts.element();
            int count = Math.min(length - done, part.remaining());
            part.get(target, offset + done, count);
            done += count;
            if (!part.hasRemaining()) {
                parts.remove();
            }
        }
        return done == 0 && length > 0 ? -1 : done;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public void close() {
        pin.close();
    }

    /** Begins to read what another member exports. */
    static Content read(InputStream stream) throws IOException {
        CheckedInputStream checked = new CheckedInputStream(stream, new CRC32C());
        DataInputStream in = new DataInputStream(checked);
        int version = in.readUnsignedByte();
        if (version != VERSION) {
            throw new StoreException(
                    "Another node's copy has format version " + version + "; run a newer Gangway on this node");
        }
        AtomicBoolean ended = new AtomicBoolean();
        return new Content(
                new UUID(in.readLong(), in.readLong()),
                new HistoryPoint(in.readLong(), in.readLong(), in.readLong()),
                () -> {
                    try {
                        Changes.Change change = ended.get() ? null : next(in, checked.getChecksum());
                        ended.set(change == null);
                        return change;
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
    }

    private static Changes.@Nullable Change next(DataInputStream in, Checksum checksum) throws IOException {
        int keyLength = in.readUnsignedShort();
        if (keyLength == 0) {
            if ((int) checksum.getValue() != in.readInt()) {
                throw new IOException("The copy was damaged on its way");
            }
            return null;
        }
        int valueLength = in.readInt();
        if (valueLength < 0 || valueLength > Log.MAX_RECORD_BYTES) {
            throw new IOException("The copy was damaged on its way");
        }
        long deadline = in.readLong();
        byte[] key = new byte[keyLength];
        byte[] value = new byte[valueLength];
        in.readFully(key);
        in.readFully(value);
        return new Changes.Change(key, null, ByteBuffer.wrap(value), false, deadline);
    }
}
