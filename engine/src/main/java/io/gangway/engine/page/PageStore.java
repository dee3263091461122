package io.gangway.engine.page;

import io.gangway.checkpoint.policy.Pacer;
import io.gangway.engine.common.Settings;
import io.gangway.io.BufferBudget;
import io.gangway.io.Disk;
import io.gangway.io.Failure;
import io.gangway.io.Resources;
import io.gangway.io.Waits;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The page files and their root. Any thread may read; one at a time writes {@link Generation}s. */
public final class PageStore implements Closeable {

    /** A manifest, and where it is. */
    public record Published(Manifest manifest, Pointer location) {}

    private final Resources resources;
    private final RootFile rootFile;
    private final PageFiles files;
    private final PageCache cache;
    private final PageReader reader;
    private final Waits waits;
    private final OutputBuffers output;
    private final boolean isNew;
    private final boolean wasClean;
    private final FreeSpace space;

    private final int stretchBytes;
    private final AtomicReference<Safekeeping> safekeeping = new AtomicReference<>(Safekeeping.NONE);
    private long serial;
    private long lastGeneration;
    private volatile @Nullable Published published;
    private volatile long liveBytes;
    /** Null in a store of format version 1, until it is upgraded. */
    private volatile @Nullable Identity identity;

    private PageStore(Settings settings, Path rootPath, Disk.Mode mode, int newFileBlocks, Waits waits, Resources owned)
            throws IOException {
        Disk disk = settings.disk();
        BufferBudget budget = settings.environment().memory().buffers();
        this.output = owned.add(new OutputBuffers(budget, settings.sizes().writeBytes()));
        this.resources = owned;
        this.stretchBytes = settings.sizes().stretchBytes();
        this.waits = waits;
        rootFile = owned.add(new RootFile(disk, rootPath, mode));
        Root root = newFileBlocks > 0 ? null : rootFile.read();
        Path directory = Objects.requireNonNull(rootPath.getParent());
        int fileBlocks = root == null ? newFileBlocks : root.fileBlocks();
        files = owned.add(new PageFiles(
                disk,
                directory,
                fileBlocks,
                mode != Disk.Mode.READ,
                settings.sizes().openPageFiles()));
        cache = owned.add(root == null ? new PageCache(0) : CachePool.open(settings));
        reader = owned.add(new PageReader(files, cache, budget, waits));
        isNew = root == null;
        wasClean = root == null || root.clean();
        FreeSpace.Faults faults = files::corruption;
        if (root == null) {
            space = new FreeSpace(new BitSet(), List.of(), faults);
            return;
        }
        Manifest manifest = readManifest(root.manifest());
        List<Pointer> metadata = new ArrayList<>(manifest.map());
        metadata.add(root.manifest());
        space = new FreeSpace(readMap(manifest), metadata, faults);
        serial = root.serial();
        identity = root.identity();
        safekeeping.set(root.safekeeping());
        lastGeneration = manifest.generation();
        published = new Published(manifest, root.manifest());
        liveBytes = (long) space.liveBlocks() * Disk.BLOCK_BYTES;
    }

    /** Opens the pages of a root. Nothing is changed on disk before {@link #startWriting}. */
    public static PageStore open(Settings settings, Path rootPath, Waits waits) throws IOException {
        return of(settings, rootPath, settings.readOnly() ? Disk.Mode.READ : Disk.Mode.WRITE, 0, waits);
    }

    /** Starts pages for a new root, which the first generation writes. */
    public static PageStore create(Settings settings, Path rootPath, long fileBytes, Identity identity)
            throws IOException {
        PageStore pages =
                of(settings, rootPath, Disk.Mode.WRITE, Math.toIntExact(fileBytes / Disk.BLOCK_BYTES), new Waits());
        pages.identity = identity;
        return pages;
    }

    private static PageStore of(Settings settings, Path rootPath, Disk.Mode mode, int newFileBlocks, Waits waits)
            throws IOException {
        Resources owned = new Resources();
        try {
            return new PageStore(settings, rootPath, mode, newFileBlocks, waits, owned);
        } catch (IOException | RuntimeException | Error e) {
            owned.closeAfter(e);
            throw e;
        }
    }

    /** Reads a manifest from the disk. */
    public Manifest readManifest(Pointer location) {
        Manifest manifest = Manifest.read(reader.readFromDisk(location));
        if (manifest == null) {
            throw reader.damage(location, "the manifest is malformed");
        }
        return manifest;
    }

    /** Reads from the disk which blocks a manifest's tree reaches. */
    public BitSet readMap(Manifest manifest) {
        ByteArrayOutputStream bits = new ByteArrayOutputStream();
        for (Pointer block : manifest.map()) {
            bits.writeBytes(reader.readFromDisk(block));
        }
        return BitSet.valueOf(bits.toByteArray());
    }

    /**
     * Makes both copies of the root durable and equal, with the clean flag cleared. Needs no new space. This is also
     * all that upgrades a store of format version 1, which gets an identity that binds it to its log.
     */
    public void startWriting(long logSalt, @Nullable Path archive) throws IOException {
        safekeeping.updateAndGet(old -> old.opened(files.directory(), archive));
        output.small();
        // A killed process may have created a file, or renamed the root, without syncing.
        files.syncDirectory();
        rootFile.settle();
        if (identity == null) {
            identity = Identity.draw(logSalt);
        }
        writeRoot(current().location(), false);
    }

    /** Records that the tree holds everything, unlogged tables too. */
    public void recordCleanClose() throws IOException {
        writeRoot(current().location(), true);
    }

    /**
     * Starts a new generation; a failed sync of it is reported to {@code failure}.
     *
     * @param pack whether it fills every hole before the files grow, at the cost of small writes
     */
    public Generation begin(Pacer pacer, Failure failure, boolean pack) {
        // A new store is a backup or empty, and its pages will not be read soon.
        SliceWriter writer = new SliceWriter(files, output.largest(), pacer, failure, waits, !isNew);
        space.begin(pack ? 1 : stretchBytes / Disk.BLOCK_BYTES, files.bytes() / Disk.BLOCK_BYTES);
        return new Generation(this, space, cache, writer, ++lastGeneration, stretchBytes);
    }

    void spareWriteBuffer() {
        output.spare();
    }

    void publish(Manifest manifest, Pointer location) throws IOException {
        writeRoot(location, false);
        space.commit();
        published = new Published(manifest, location);
        liveBytes = (long) space.liveBlocks() * Disk.BLOCK_BYTES;
    }

    private void writeRoot(Pointer manifest, boolean clean) throws IOException {
        rootFile.write(new Root(++serial, files.fileBlocks(), clean, manifest, identity, safekeeping()));
    }

    /** Frees what only older roots reach, unless it belongs to one of these generations, which are sorted. */
    public void release(long[] pinnedGenerations) {
        space.release(pinnedGenerations, cache::evict);
    }

    /** Gives the free blocks at the end back to the file system, and returns how many blocks are left. */
    public long truncate() throws IOException {
        files.truncate(space.end());
        return space.end();
    }

    /**
     * Overwrites the free blocks from one on with zeros, durably, until it is asked to end. Returns the block at which
     * to go on, or null after the last.
     */
    public @Nullable Long wipe(long from, Pacer pacer, Failure failure, BooleanSupplier endEarly) throws IOException {
        try (SliceWriter writer = new SliceWriter(files, output.largest(), pacer, failure, waits, false);
                Wiper wiper = new Wiper(files, space, writer)) {
            return wiper.wipe(from, endEarly);
        } finally {
            output.spare();
        }
    }

    /** Changes what the next root records of the archive and the backups. Any thread may call it. */
    public void note(UnaryOperator<Safekeeping> change) {
        safekeeping.updateAndGet(change);
    }

    public Safekeeping safekeeping() {
        return Objects.requireNonNull(safekeeping.get());
    }

    /** Returns the space of the blocks that are not free, those that only snapshots keep among them. */
    public long takenBytes() {
        return (long) space.takenBlocks() * Disk.BLOCK_BYTES;
    }

    /** Says whether snapshots keep blocks that the tree has dropped. */
    public boolean hasRetired() {
        return space.hasRetired();
    }

    /** Says whether somebody else has written a root over this store's. Any thread may ask. */
    public boolean isOverwritten() throws IOException {
        return rootFile.isOverwritten();
    }

    public void verifyRoot() throws IOException {
        rootFile.verify();
    }

    public Published current() {
        return Objects.requireNonNull(published, "no root has been published");
    }

    @Nullable
    Published published() {
        return published;
    }

    Path rootPath() {
        return rootFile.path();
    }

    /** Says whether the store was closed cleanly before this opening. */
    public boolean wasClean() {
        return wasClean;
    }

    /** Returns the store's identity, or null while it has format version 1. */
    public @Nullable Identity identity() {
        return identity;
    }

    /** Returns how many writes the page files have had since they were opened. */
    public long writes() {
        return files.writes();
    }

    public PageReader reader() {
        return reader;
    }

    public long liveBytes() {
        return liveBytes;
    }

    public long fileBytes() {
        return files.bytes();
    }

    public long fullFileBytes() {
        return (long) files.fileBlocks() * Disk.BLOCK_BYTES;
    }

    public long cacheBytes() {
        return cache.bytes();
    }

    @Override
    public void close() throws IOException {
        resources.close();
    }
}
