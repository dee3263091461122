package io.gangway.damage;

import static io.gangway.io.Disk.BLOCK_BYTES;
import static io.gangway.testing.Bytes.bytes;
import static io.gangway.testing.Bytes.noise;

import io.gangway.Options;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.page.Pointer;
import io.gangway.engine.record.RecordDigest;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.testing.StoreFixture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A backup and an archive with every kind of record. It edits the archive's headers, records, record lengths and end
 * mark, and then mends the checksums and the hash of the history, so that the readers behind them see the edits.
 */
final class ArchiveForgery {
    static final Path ARCHIVE = Path.of("/archive").toAbsolutePath();
    static final Path BACKUP = Path.of("/backup").toAbsolutePath();

    // Offsets in a file's header.
    private static final int HEADER_LENGTH = 12;
    private static final int TIME = 48;
    private static final int HASH = 56;

    /** The mark's fields between its checksum and its tail: the last file's first LSN and length. */
    private static final int MARK_FIELDS = 16;

    /** A file's header, and then each record's length and its bytes in turn. */
    private record Parts(Path path, List<byte[]> parts) {}

    /** What the store held at the archive's end. */
    final List<Object> contents;

    private final SimulatedDisk image;
    private final long lastFirstLsn;

    ArchiveForgery() {
        SimulatedDisk disk = new SimulatedDisk();
        Options options = StoreFixture.smallest().archive(ARCHIVE).build();
        try (Store store = TestStores.open(Path.of("/source").toAbsolutePath(), options, environmentOf(disk))) {
            Table<byte[], byte[]> table = store.table("table");
            store.put(table, bytes(1), bytes(2));
            PreparedTransaction early = prepare(store, table, 1);
            store.backup(BACKUP);
            lastFirstLsn = store.stats().position() + 1;
            early.commit();
            store.put(table, bytes(2), noise(1, 70_000), Duration.ofDays(1));
            store.put(store.table("dropped"), bytes(1), bytes(2));
            store.sequence("ids").next();
            store.update(tx -> {
                tx.delete(table, bytes(1));
                tx.deleteRange(table, Range.prefix(bytes(7)));
                tx.put(store.table("table"), bytes(8), bytes(9));
            });
            store.dropTable("dropped");
            prepare(store, table, 2);
            TestStores.step(store);
            contents = Specimen.contentsOf(store);
            image = disk.afterKill();
        }
    }

    static Environment environmentOf(Disk disk) {
        return new Environment(disk, new SteppedClock(), false);
    }

    private static PreparedTransaction prepare(Store store, Table<byte[], byte[]> table, int id) {
        Transaction tx = store.begin();
        tx.get(table, bytes(3, id));
        tx.put(table, bytes(4, id), bytes(4));
        tx.deleteRange(table, Range.prefix(bytes(5, id)));
        return tx.prepare(bytes(id));
    }

    /** Returns a disk with the edits of {@link Fuzzing#edit}. The first array that they can choose is the mark's. */
    SimulatedDisk forge(byte[] edits) throws IOException {
        List<Parts> files = new ArrayList<>();
        image.contents().forEach((path, bytes) -> {
            if (path.toString().endsWith(".archive")) {
                files.add(new Parts(path, split(littleEndian(bytes.array()))));
            }
        });
        byte[] markEdits = new byte[MARK_FIELDS];
        List<byte[]> all = new ArrayList<>(List.of(markEdits));
        files.forEach(file -> all.addAll(file.parts));
        Fuzzing.edit(all, edits);

        SimulatedDisk disk = image.afterKill();
        byte[] last = bytes();
        for (Parts file : files) {
            last = join(file.parts);
            disk.damage(file.path).overwrite(0, last);
        }
        disk.damage(ARCHIVE.resolve("end")).overwrite(0, markOf(last, littleEndian(markEdits)));
        return disk;
    }

    private static List<byte[]> split(ByteBuffer file) {
        List<byte[]> parts = new ArrayList<>(List.of(take(file, file.getInt(HEADER_LENGTH))));
        while (file.hasRemaining()) {
            int length = 0;
            int lengthBytes = 0;
            for (byte next = -1; next < 0; lengthBytes++) {
                next = file.get(file.position() + lengthBytes);
                length |= (next & 0x7F) << (7 * lengthBytes);
            }
            parts.add(take(file, lengthBytes));
            parts.add(take(file, length));
            file.getInt();
        }
        return parts;
    }

    private static byte[] join(List<byte[]> parts) {
        ByteBuffer header = littleEndian(parts.get(0));
        int end = header.limit() - Integer.BYTES;
        header.putInt(end, Pointer.checksumOf(header.slice(0, end)));
        HistoryPoint point = new HistoryPoint(0, header.getLong(TIME), header.getLong(HASH));
        ByteBuffer file = littleEndian(new byte[20 * BLOCK_BYTES]).put(header);
        for (int i = 1; i < parts.size(); i += 2) {
            byte[] record = parts.get(i + 1);
            RecordDigest digest = new RecordDigest();
            digest.update(record, record.length);
            point = digest.after(point);
            file.put(parts.get(i)).put(record).putInt((int) point.hash());
        }
        return Arrays.copyOf(file.array(), file.position());
    }

    private byte[] markOf(byte[] lastFile, ByteBuffer edits) {
        long firstLsn = lastFirstLsn ^ edits.getLong();
        long length = lastFile.length ^ edits.getLong();
        int tailBytes = Math.floorMod(length, BLOCK_BYTES);
        int tailOffset = (int) Math.max(0, Math.min(lastFile.length, length - tailBytes));
        ByteBuffer mark = littleEndian(new byte[Integer.BYTES + MARK_FIELDS + tailBytes]);
        mark.putInt(0).putLong(firstLsn).putLong(length);
        mark.put(Arrays.copyOfRange(lastFile, tailOffset, tailOffset + tailBytes));
        return mark.putInt(0, Pointer.checksumOf(mark.position(Integer.BYTES))).array();
    }

    private static byte[] take(ByteBuffer from, int length) {
        byte[] part = new byte[length];
        from.get(part);
        return part;
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
