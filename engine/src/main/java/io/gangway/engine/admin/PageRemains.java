package io.gangway.engine.admin;

import io.gangway.StoreException;
import io.gangway.engine.common.Sizes;
import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.PageCache;
import io.gangway.engine.page.PageFiles;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.Pointer;
import io.gangway.engine.tree.Page;
import io.gangway.engine.tree.Tree;
import io.gangway.io.DirectBuffer;
import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import io.gangway.io.Environment;
import io.gangway.io.Resources;
import io.gangway.io.Waits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Page files that may be damaged, in which pages and manifests are recognised by their own checksums. One thread. */
final class PageRemains {
    /** A page that was found without a pointer, and the pointer that it would have. */
    record Found(Pointer pointer, int level, long run) {}

    private final PageFiles files;
    private final PageReader reader;
    private final ByteBuffer buffer;
    private final BitSet present = new BitSet();

    PageRemains(Disk disk, Path directory, int fileBlocks, Resources owner) throws IOException {
        files = owner.add(new PageFiles(disk, directory, fileBlocks, false, Sizes.DEFAULT.openPageFiles()));
        reader = owner.add(new PageReader(
                files, owner.add(new PageCache(0)), Environment.SYSTEM.memory().buffers(), new Waits()));
        buffer = owner.add(new DirectBuffer(Disk.BLOCK_BYTES)).bytes();
        for (String name : disk.list(directory)) {
            if (PageFiles.isName(name, fileBlocks)) {
                try (DiskFile file = disk.open(directory.resolve(name), Disk.Mode.READ)) {
                    int first = Math.multiplyExact(Integer.parseInt(name.substring(name.indexOf('-') + 1)), fileBlocks);
                    present.set(first, first + (int) Math.min(fileBlocks, file.size() / Disk.BLOCK_BYTES));
                }
            }
        }
    }

    PageReader reader() {
        return reader;
    }

    /** Returns a root's manifest, or else a copy of it that is whole, or null. */
    @Nullable
    Manifest manifest(Pointer location) {
        try {
            return Manifest.read(reader.readFromDisk(location));
        } catch (StoreException e) {
            return LongStream.of(location.block(), location.block() + location.blocks() / 2)
                    .filter(block -> block < Integer.MAX_VALUE)
                    .mapToObj(block -> manifestAt((int) block))
                    .filter(copy -> copy != null && copy.generation() == location.generation())
                    .findFirst()
                    .orElse(null);
        }
    }

    /** Returns the blocks that a manifest's tree reaches, or null if its map is damaged. */
    @Nullable
    BitSet map(Manifest manifest) {
        try {
            ByteArrayOutputStream bits = new ByteArrayOutputStream();
            manifest.map().forEach(block -> bits.writeBytes(reader.readFromDisk(block)));
            return BitSet.valueOf(bits.toByteArray());
        } catch (StoreException e) {
            return null;
        }
    }

    Optional<Manifest> newestManifest() {
        return present.stream()
                .mapToObj(this::manifestAt)
                .filter(Objects::nonNull)
                .max(Comparator.comparingLong(Manifest::generation));
    }

    private @Nullable Manifest manifestAt(int block) {
        return Manifest.read(read(block, Manifest.lengthAt(littleEndian(read(block, Disk.BLOCK_BYTES)))));
    }

    /**
     * Guesses the tree's top page: the highest page of the newest generation. A generation rewrites every page above
     * one that it changes, so it always writes the top.
     */
    Optional<Found> newestTop(long lastGeneration) {
        return pagesAt(present.stream())
                .filter(page -> page.run == Tree.NO_RUN && page.pointer.generation() <= lastGeneration)
                .max(Comparator.comparingLong((Found page) -> page.pointer.generation())
                        .thenComparingInt(Found::level));
    }

    /** Says whether the files hold any page of a run, live or dead. */
    boolean haveRuns() {
        return pagesAt(present.stream()).anyMatch(page -> page.run != Tree.NO_RUN);
    }

    Stream<Found> pagesAt(IntStream blocks) {
        return blocks.mapToObj(this::pageAt).filter(Objects::nonNull);
    }

    private @Nullable Found pageAt(int block) {
        ByteBuffer head = littleEndian(read(block, Disk.BLOCK_BYTES));
        Page page = Page.in(head, 0);
        byte[] bytes = page.blocks() == 1 ? head.array() : read(block, page.blocks() * Disk.BLOCK_BYTES);
        if (bytes.length == 0 || head.getInt(0) != Pointer.selfChecksumOf(bytes) || Page.parse(bytes) == null) {
            return null;
        }
        int checksum = Pointer.checksumOf(ByteBuffer.wrap(bytes));
        return new Found(
                new Pointer(block, page.generation(), bytes.length, false, checksum), page.level(), page.run());
    }

    /** Returns zeros in place of what is unreadable, and nothing for a negative length. */
    private byte[] read(int firstBlock, int length) {
        byte[] bytes = new byte[Math.max(0, length)];
        try {
            for (int at = 0; at < length; at += Disk.BLOCK_BYTES) {
                files.read(buffer.clear().limit(Disk.BLOCK_BYTES), (long) firstBlock + at / Disk.BLOCK_BYTES);
                buffer.get(0, bytes, at, Math.min(Disk.BLOCK_BYTES, length - at));
            }
            return bytes;
        } catch (IOException e) {
            return new byte[bytes.length];
        }
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
