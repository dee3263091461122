package io.gangway.engine.page;

import io.gangway.StoreException;
import io.gangway.engine.common.Errors;
import io.gangway.io.DamageException;
import io.gangway.io.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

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
    private long retiredBytes;
    private boolean published;

    Generation(PageStore store, FreeSpace space, PageCache cache, SliceWriter writer, long number) {
        this.store = store;
        this.space = space;
        this.cache = cache;
        this.writer = writer;
        this.number = number;
        space.begin();
    }

    public long number() {
        return number;
    }

    /** Writes a page or a large value of the tree. */
    public Pointer write(ByteBuffer bytes, boolean hasExtents, Heat heat) throws IOException {
        Pointer pointer = write(bytes, hasExtents, true);
        if (heat != Heat.UNCACHED && pointer.length() <= PageReader.MAX_CACHED_BYTES) {
            cache.put(pointer, bytes, heat);
        }
        return pointer;
    }

    private Pointer write(ByteBuffer bytes, boolean hasExtents, boolean inTree) throws IOException {
        int block = space.allocate(Pointer.blocksFor(bytes.remaining()), inTree);
        writer.write(block, bytes);
        return new Pointer(block, number, bytes.remaining(), hasExtents, Pointer.checksumOf(bytes));
    }

    /** Drops a page or a large value from the tree. */
    public void retire(Pointer pointer) {
        space.retire(pointer, true, number);
        retiredBytes += (long) pointer.blocks() * Disk.BLOCK_BYTES;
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

    /** Makes a tree durable, and then both copies of a root that points to it. */
    public void publish(@Nullable Pointer top, int height, long lsn, long reachLsn) throws IOException {
        Manifest manifest = new Manifest(number, lsn, reachLsn, height, top, writeMap());
        Pointer location = write(ByteBuffer.wrap(manifest.toBytes()), false, false);
        writer.sync();
        // From here on either root may be the durable one, so neither's blocks may be reused.
        published = true;
        writer.sync(store.rootPath(), () -> store.publish(manifest, location));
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
            map.add(keep ? oldMap.get(i) : write(ByteBuffer.wrap(space.mapBlock(i)), false, false));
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
