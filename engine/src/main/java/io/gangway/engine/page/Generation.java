package io.gangway.engine.page;

import io.gangway.StoreException;
import io.gangway.engine.common.Errors;
import io.gangway.io.DamageException;
import io.gangway.io.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * The pages of one new root, as they are written. One thread. Closing it unpublished takes it all back.
 *
 * <p>Nothing that a durable root reaches is overwritten, so a crash at any point leaves the last root whole.
 */
public final class Generation implements Closeable {
    private final PageStore store;
    private final FreeSpace space;
    private final PageCache cache;
    private final SliceWriter writer;
    private final long number;
    private final int stretchBytes;
    /** The first blocks of the large values that the tree has taken over from a run which still points to them. */
    private final Set<Long> handedOver = new HashSet<>();

    private Lifetime lifetime = Lifetime.SHORT;
    private long heldBytes;
    private long retiredBytes;
    private boolean published;

    Generation(PageStore store, FreeSpace space, PageCache cache, SliceWriter writer, long number, int stretchBytes) {
        this.store = store;
        this.space = space;
        this.cache = cache;
        this.writer = writer;
        this.number = number;
        this.stretchBytes = stretchBytes;
    }

    public long number() {
        return number;
    }

    /** Says how long the pages that are written from now on will last. */
    public void expect(Lifetime expected) {
        lifetime = expected;
        // Ending a slice flushes the buffer. For long-lived pages a slice is therefore a stretch at least, so that
        // stretches are written in large requests.
        writer.setLeastSliceBytes(expected == Lifetime.SHORT ? 0 : stretchBytes);
    }

    /** Writes a large value. */
    public Pointer writeValue(ByteBuffer bytes) throws IOException {
        return write(bytes, false, Lifetime.VALUE, true);
    }

    /** Writes a page, or a block of a filter. */
    public Pointer write(ByteBuffer bytes, boolean hasExtents, Heat heat) throws IOException {
        Pointer pointer = write(bytes, hasExtents, lifetime, true);
        if (heat != Heat.UNCACHED && pointer.length() <= PageReader.MAX_CACHED_BYTES) {
            cache.put(pointer, bytes, heat);
        }
        return pointer;
    }

    private Pointer write(ByteBuffer bytes, boolean hasExtents, Lifetime kind, boolean inTree) throws IOException {
        int blocks = Pointer.blocksFor(bytes.remaining());
        int block = space.allocate(blocks, kind, inTree);
        heldBytes += (long) blocks * Disk.BLOCK_BYTES;
        writer.write(block, bytes);
        return new Pointer(block, number, bytes.remaining(), hasExtents, Pointer.checksumOf(bytes));
    }

    /** Drops a page, a block of a filter or a large value. One that was handed over stays, as the tree's alone. */
    public void retire(Pointer pointer) {
        heldBytes -= pointer.storedBytes();
        if (handedOver.isEmpty() || !handedOver.remove(pointer.block())) {
            space.retire(pointer, true, number);
            retiredBytes += pointer.storedBytes();
        }
    }

    /** Notes that the tree now points to a large value of a run. The run must drop it in this same generation. */
    public void handOver(Pointer extent) {
        heldBytes += extent.storedBytes();
        handedOver.add(extent.block());
    }

    /**
     * Returns what was written less what was dropped. Its change across the work on one run is the change of that run's
     * size.
     */
    public long heldBytes() {
        return heldBytes;
    }

    /** Says whether a page is among the last that keep a stretch from being free. */
    public boolean liesInSparseStretch(Pointer page) {
        return space.isSparseAround(page.block(), stretchBytes / Disk.BLOCK_BYTES);
    }

    /** Returns how much is best read or written at once. */
    public int stretchBytes() {
        return stretchBytes;
    }

    /**
     * Returns the exception for a page that is refused before it is written. Only a damaged tree or a bug leads here.
     */
    public StoreException refusal(String what) {
        return Errors.of(
                new DamageException(Objects.requireNonNull(store.rootPath().getParent()), 0, what));
    }

    /** Returns the space that publishing would free. */
    public long retiredBytes() {
        return retiredBytes;
    }

    /** Keeps what it writes out of some blocks, which a compaction is emptying. */
    public void avoid(long lowBlock, long highBlock) {
        space.avoid((int) lowBlock, (int) highBlock);
    }

    /** Says whether writing an extent again would move it nearer the start of the files. */
    public boolean canLower(Pointer extent) {
        return space.find(extent.blocks()) < extent.block();
    }

    /**
     * Makes a tree and its runs durable, and then both copies of a root that points to them. It adds the map itself.
     */
    public void publish(Manifest contents) throws IOException {
        if (!handedOver.isEmpty()) {
            throw refusal("a large value was about to belong to both the tree and a run");
        }
        Manifest manifest = contents.withMap(writeMap());
        Pointer location = writeMetadata(manifest.toBytes());
        writer.sync();
        // From here on either root may be the durable one, so neither's blocks may be reused.
        published = true;
        writer.sync(store.rootPath(), () -> store.publish(manifest, location));
    }

    private Pointer writeMetadata(byte[] bytes) throws IOException {
        return write(ByteBuffer.wrap(bytes), false, Lifetime.SHORT, false);
    }

    private List<Pointer> writeMap() throws IOException {
        PageStore.Published old = store.published();
        List<Pointer> oldMap = old == null ? List.of() : old.manifest().map();
        List<Pointer> map = new ArrayList<>();
        for (int i = 0; i < space.mapBlocks(); i++) {
            // An unchanged block is moved too if it lies beyond the tree, where it would keep the files from shrinking.
            boolean keep = i < oldMap.size()
                    && !space.mapChanged(i)
                    && oldMap.get(i).block() < (space.mapBlocks() - 1L) * Manifest.BLOCKS_PER_MAP;
            map.add(keep ? oldMap.get(i) : writeMetadata(space.mapBlock(i)));
        }
        for (int i = 0; i < oldMap.size(); i++) {
            if (i >= map.size() || !map.get(i).equals(oldMap.get(i))) {
                space.retire(oldMap.get(i), false, number);
            }
        }
        if (old != null) {
            space.retire(old.location(), false, number);
        }
        return List.copyOf(map);
    }

    @Override
    public void close() {
        writer.close();
        store.spareWriteBuffer();
        if (!published) {
            space.rollBack(number);
        }
    }
}
