package io.gangway.damage;

import static io.gangway.io.Disk.BLOCK_BYTES;

import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.Pointer;
import io.gangway.engine.tree.Page;
import io.gangway.io.SimulatedDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Edits a {@link Specimen} and mends its checksums, so that the readers behind them see the edits.
 *
 * <p>Each four bytes of an input are one edit: a block, an offset in it, and a value to XOR there.
 */
final class Forgery {
    private static final int CRC32C_POLYNOMIAL = 0x82F63B78;
    private static final int FRAME_HEADER_BYTES = 56;
    private static final int ROOT_POINTER = 32;
    private static final int ROOT_FIELDS = 104;
    private static final int MANIFEST_FIELDS = 88;
    private static final int PREFIX_LENGTH = 6;
    private static final int PAGE_HEADS = 16;

    private Forgery() {}

    static SimulatedDisk frames(Specimen specimen, byte[] edits) throws IOException {
        Path file = specimen.file(".log");
        ByteBuffer log = copyOf(specimen, file);
        int blocks = 1;
        while (log.slice(blocks * BLOCK_BYTES, BLOCK_BYTES).mismatch(ByteBuffer.allocate(BLOCK_BYTES)) >= 0) {
            blocks++;
        }
        edit(log.slice(0, blocks * BLOCK_BYTES), edits);
        log.putInt(24, Pointer.checksumOf(log.slice(0, 24)));
        int previous = 0;
        for (int at = BLOCK_BYTES; at < blocks * BLOCK_BYTES; ) {
            int length = Math.max(0, Math.min(log.getInt(at + 32), log.limit() - at - FRAME_HEADER_BYTES));
            log.putInt(at + 4, Pointer.checksumOf(log.slice(at + FRAME_HEADER_BYTES, length)));
            log.putInt(at + 40, previous);
            ByteBuffer salted = ByteBuffer.allocate(Long.BYTES + FRAME_HEADER_BYTES - 4);
            previous = Pointer.checksumOf(salted.put(log.slice(16, Long.BYTES))
                    .put(log.slice(at + 4, FRAME_HEADER_BYTES - 4))
                    .flip());
            log.putInt(at, previous);
            at += Pointer.blocksFor(FRAME_HEADER_BYTES + length) * BLOCK_BYTES;
        }
        SimulatedDisk disk = specimen.copy();
        disk.damage(file).overwrite(0, Arrays.copyOf(log.array(), blocks * BLOCK_BYTES));
        return disk;
    }

    /** Edits the root's fields, and the manifest that it points to. */
    static SimulatedDisk root(Specimen specimen, byte[] edits) throws IOException {
        SimulatedDisk disk = specimen.copy();
        editRoot(specimen, both -> edit(both, edits), disk);
        return disk;
    }

    /** Edits only the manifest's entries for the runs, on a copy of the specimen. */
    static void editRunEntries(Specimen specimen, byte[] edits, SimulatedDisk disk) throws IOException {
        Manifest manifest = specimen.manifest();
        int start = ROOT_FIELDS
                + MANIFEST_FIELDS
                + manifest.map().size() * Pointer.BYTES
                + Character.BYTES
                + manifest.sweepFrom().length;
        editRoot(specimen, both -> edit(both.slice(start, both.limit() - start), edits), disk);
    }

    private static void editRoot(Specimen specimen, Consumer<ByteBuffer> editor, SimulatedDisk disk)
            throws IOException {
        ByteBuffer root = copyOf(specimen, specimen.file("root"));
        Pointer pointer = Pointer.read(root, ROOT_POINTER);
        byte[] manifest = new byte[pointer.length()];
        specimen.files.get(specimen.file("pages-")).get((int) pointer.block() * BLOCK_BYTES, manifest);
        int firstCopy = Manifest.lengthAt(ByteBuffer.wrap(manifest).order(ByteOrder.LITTLE_ENDIAN));
        ByteBuffer both = ByteBuffer.allocate(ROOT_FIELDS + firstCopy).put(root.slice(0, ROOT_FIELDS));
        editor.accept(both.put(manifest, 0, firstCopy).flip());
        both.get(root.array(), 0, ROOT_FIELDS).get(manifest, 0, firstCopy);
        ByteBuffer.wrap(manifest)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(0, Pointer.selfChecksumOf(Arrays.copyOf(manifest, firstCopy)));
        root.putInt(ROOT_POINTER + 16, Pointer.checksumOf(ByteBuffer.wrap(manifest)));
        root.putInt(BLOCK_BYTES - 4, Pointer.checksumOf(root.slice(0, BLOCK_BYTES - 4)));
        root.put(BLOCK_BYTES, root.array(), 0, BLOCK_BYTES);
        disk.damage(specimen.file("root")).overwrite(0, root.array());
        disk.damage(specimen.file("pages-")).overwrite(pointer.block() * BLOCK_BYTES, manifest);
    }

    /** Edits pages and the free map. Each block's last four bytes are then chosen to keep its checksum as it was. */
    static SimulatedDisk pages(Specimen specimen, byte[] edits) throws IOException {
        Path file = specimen.file("pages-");
        ByteBuffer pages = copyOf(specimen, file);
        edit(pages, edits);
        for (int at = 0; at < pages.limit(); at += BLOCK_BYTES) {
            int register = ~Pointer.checksumOf(specimen.files.get(file).slice(at, BLOCK_BYTES));
            for (int bit = 0; bit < Integer.SIZE; bit++) {
                register = register < 0 ? (register ^ CRC32C_POLYNOMIAL) << 1 | 1 : register << 1;
            }
            pages.putInt(at + BLOCK_BYTES - 4, register ^ ~Pointer.checksumOf(pages.slice(at, BLOCK_BYTES - 4)));
        }
        SimulatedDisk disk = specimen.copy();
        disk.damage(file).overwrite(0, pages.array());
        return disk;
    }

    /** Returns the edits that leave the first key of each leaf with no bytes. */
    static byte[] emptyingFirstKeys(Specimen specimen) {
        ByteBuffer pages = copyOf(specimen, specimen.file("pages-"));
        ByteBuffer edits = ByteBuffer.allocate(pages.limit());
        for (int at = 0; at < pages.limit(); at += BLOCK_BYTES) {
            Page page = Page.parse(Arrays.copyOfRange(pages.array(), at, at + BLOCK_BYTES));
            if (page != null && page.level() == 0) {
                int firstEntry = pages.getChar(at + PAGE_HEADS + Integer.BYTES * page.count());
                for (int length : new int[] {PREFIX_LENGTH, firstEntry}) {
                    edits.put((byte) (at / BLOCK_BYTES))
                            .putChar((char) (0x8000 + length))
                            .put(pages.get(at + length));
                }
            }
        }
        return Arrays.copyOf(edits.array(), edits.position());
    }

    private static ByteBuffer copyOf(Specimen specimen, Path file) {
        return ByteBuffer.wrap(specimen.files.get(file).array().clone()).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static void edit(ByteBuffer target, byte[] edits) {
        for (ByteBuffer rest = ByteBuffer.wrap(edits); rest.remaining() >= 4; ) {
            int block = Byte.toUnsignedInt(rest.get());
            char place = rest.getChar();
            // Most structure is near the start of a block, so half of all edits go there.
            int offset = place % (place < 0x8000 ? 256 : BLOCK_BYTES);
            int at = (block * BLOCK_BYTES + offset) % target.limit();
            target.put(at, (byte) (target.get(at) ^ rest.get()));
        }
    }
}
