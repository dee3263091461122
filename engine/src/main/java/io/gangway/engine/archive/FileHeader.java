package io.gangway.engine.archive;

import io.gangway.StoreException;
import io.gangway.engine.batch.MalformedException;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.page.Pointer;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.record.TableEntry;
import io.gangway.io.Text;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The start of one file of an archive. Records follow it, each as a varint length, its bytes, and the low 32 bits of
 * the history's hash after it.
 *
 * <pre>
 *  0  "GANGARCH"
 *  8  u32  format version
 * 12  u32  length of the header
 * 16  u64  and u64, the store's id, high half first; zeros while the store had format version 1
 * 32  u64  the salt of the store's log, which names its history
 * 40  u64  LSN of the record before this file, i64 its time, and u64 the hash after it
 * 64  u64  0, or a random id if the archive is a stand-in
 * 72       the store's tables when the file was begun, as a batch of puts to the catalog
 *     u32  CRC32C of the bytes before
 * </pre>
 *
 * @param standIn {@link #ORDINARY}, or the random id of an archive that was begun anew because the store's usual one
 *     was missing
 * @param tables lets a listing name the tables that were created before the archive's oldest record
 */
public record FileHeader(UUID store, long logSalt, HistoryPoint before, long standIn, List<TableEntry> tables) {
    static final long ORDINARY = 0;

    private static final long GANGARCH = 0x48435241474e4147L;
    private static final int FORMAT_VERSION = 2;

    // Offsets.
    private static final int MAGIC = 0;
    private static final int VERSION = 8;
    private static final int LENGTH = 12;
    private static final int STORE_ID = 16;
    private static final int LOG_SALT = 32;
    private static final int LSN = 40;
    private static final int TIME = 48;
    private static final int HASH = 56;
    private static final int STAND_IN = 64;
    private static final int TABLES = 72;

    static FileHeader read(FileInput in) throws IOException {
        byte[] start = new byte[STORE_ID];
        in.readFully(start, 0, start.length);
        int length = littleEndian(start).getInt(LENGTH);
        if (littleEndian(start).getLong(MAGIC) != GANGARCH
                || length < TABLES + Integer.BYTES
                || length - start.length > in.remaining()) {
            throw in.damage(0, "the header is unreadable");
        }
        in.checkHolds(length - start.length);
        byte[] all = Arrays.copyOf(start, length);
        in.readFully(all, start.length, length - start.length);
        ByteBuffer bytes = littleEndian(all);
        int end = length - Integer.BYTES;
        if (bytes.getInt(end) != Pointer.checksumOf(bytes.slice(0, end))) {
            throw in.damage(0, "the header is unreadable");
        }
        if (bytes.getInt(VERSION) != FORMAT_VERSION) {
            throw new StoreException(Text.quote(in.path()) + " has format version " + bytes.getInt(VERSION)
                    + ", and this Gangway knows only " + FORMAT_VERSION + "; use a newer Gangway");
        }
        try {
            return new FileHeader(
                    new UUID(bytes.getLong(STORE_ID), bytes.getLong(STORE_ID + Long.BYTES)),
                    bytes.getLong(LOG_SALT),
                    new HistoryPoint(bytes.getLong(LSN), bytes.getLong(TIME), bytes.getLong(HASH)),
                    bytes.getLong(STAND_IN),
                    StoreRecord.decode(Arrays.copyOfRange(all, TABLES, end)).createdTables());
        } catch (MalformedException e) {
            throw in.damage(TABLES, "the header " + e.getMessage());
        }
    }

    byte[] toBytes() {
        byte[] catalog = StoreRecord.listTables(tables).logged();
        int end = TABLES + catalog.length;
        ByteBuffer bytes = littleEndian(new byte[end + Integer.BYTES])
                .putLong(MAGIC, GANGARCH)
                .putInt(VERSION, FORMAT_VERSION)
                .putInt(LENGTH, end + Integer.BYTES)
                .putLong(STORE_ID, store.getMostSignificantBits())
                .putLong(STORE_ID + Long.BYTES, store.getLeastSignificantBits())
                .putLong(LOG_SALT, logSalt)
                .putLong(LSN, before.lsn())
                .putLong(TIME, before.timeMicros())
                .putLong(HASH, before.hash())
                .putLong(STAND_IN, standIn)
                .put(TABLES, catalog);
        return bytes.putInt(end, Pointer.checksumOf(bytes.slice(0, end))).array();
    }

    /** Says how this file's history differs from that of a store's log, or returns null if it does not. */
    @Nullable
    String differenceFrom(UUID otherStore, long otherSalt) {
        if (logSalt == otherSalt) {
            return null;
        }
        return store.equals(otherStore)
                ? "belongs to another history of this store: a restore, or a backup that is opened for writing,"
                        + " starts a new one"
                : "belongs to another store's history";
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
