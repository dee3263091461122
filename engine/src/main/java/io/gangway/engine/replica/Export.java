package io.gangway.engine.replica;

import io.gangway.StoreException;
import io.gangway.engine.Engine;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Changes.Change;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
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
import java.util.Arrays;
import java.util.Deque;
import java.util.UUID;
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
    private static final int MAX_KEY_BYTES = Keys.TABLE_BYTES + Keys.MAX_USER_KEY_BYTES;

    /** The longest value that is allocated before any of it has arrived. */
    private static final int TRUSTED_BYTES = 1 << 20;

    /** No store comes near this LSN, and counting on from it cannot overflow. */
    private static final long MAX_LSN = Long.MAX_VALUE / 2;

    /** What a stream holds. Its entries can be taken once, and throw {@link UncheckedIOException}. */
    record Content(UUID store, HistoryPoint point, Changes entries) {}

    private final Pin pin;
    private final Scan scan;
    private final CRC32C checksum = new CRC32C();
    private final Deque<ByteBuffer> parts = new ArrayDeque<>();
    private boolean ended;

    /** No entry may be applied during this call, so that the pin and the point describe the same record. */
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

    /** Returns some entries together with a store's id and its last applied record. */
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
        UUID store = new UUID(in.readLong(), in.readLong());
        HistoryPoint point = new HistoryPoint(in.readLong(), in.readLong(), in.readLong());
        require(point.lsn() >= 0 && point.lsn() <= MAX_LSN && point.timeMicros() >= 0);
        return new Content(store, point, new Incoming(in, checked.getChecksum()));
    }

    private static void require(boolean sound) throws IOException {
        if (!sound) {
            throw new IOException("The copy was damaged on its way");
        }
    }

    /** The entries of a stream. Its checksum comes last, so each entry is checked before a tree is built from it. */
    private static final class Incoming implements Changes {
        private final DataInputStream in;
        private final Checksum checksum;
        private byte[] lastKey = Keys.EMPTY;
        private boolean ended;

        Incoming(DataInputStream in, Checksum checksum) {
            this.in = in;
            this.checksum = checksum;
        }

        @Override
        public @Nullable Change next() {
            try {
                return ended ? null : readEntry();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private @Nullable Change readEntry() throws IOException {
            int keyLength = in.readUnsignedShort();
            if (keyLength == 0) {
                require((int) checksum.getValue() == in.readInt());
                ended = true;
                return null;
            }
            int valueLength = in.readInt();
            require(keyLength >= Keys.TABLE_BYTES && keyLength <= MAX_KEY_BYTES);
            require(valueLength >= 0 && valueLength <= Log.MAX_RECORD_BYTES);
            long deadline = in.readLong();
            byte[] key = readBytes(keyLength);
            require(Keys.compare(lastKey, key) < 0 && KeyRange.LOGGED.contains(key));
            lastKey = key;
            return new Change(key, null, ByteBuffer.wrap(readBytes(valueLength)), false, deadline);
        }

        /** Allocates a large array only once an eighth of its bytes has arrived, since its length may be damaged. */
        private byte[] readBytes(int length) throws IOException {
            byte[] start = length <= TRUSTED_BYTES ? Keys.EMPTY : readBytes(length / 8);
            byte[] all = Arrays.copyOf(start, length);
            in.readFully(all, start.length, length - start.length);
            return all;
        }
    }
}
