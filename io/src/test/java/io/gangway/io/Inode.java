package io.gangway.io;

import static io.gangway.io.Disk.BLOCK_BYTES;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * A simulated file: what the page cache shows, what the medium holds, and the writes between the two. Guarded by the
 * disk's monitor.
 *
 * <p>As on Linux, a sync that fails forgets its writes. The cache then differs from the medium, and no later sync mends
 * that unless the blocks are written again.
 */
final class Inode {
    private record Write(int index, byte[] block) {}

    private final Blocks cache;
    private final Blocks medium;
    private final List<Write> unsynced = new ArrayList<>();

    Inode() {
        this(new Blocks(), new Blocks());
    }

    private Inode(Blocks cache, Blocks medium) {
        this.cache = cache;
        this.medium = medium;
    }

    Blocks cache() {
        return cache;
    }

    void write(ByteBuffer source, long position, int length) {
        cache.write(source, position, length);
        markUnsynced(position, position + length);
    }

    void truncate(long size) {
        long before = cache.size();
        if (size < before) {
            cache.resize(size);
            markUnsynced(size, before);
        }
    }

    private void markUnsynced(long from, long to) {
        for (int index = (int) (from / BLOCK_BYTES); index < Blocks.countFor(to); index++) {
            unsynced.add(new Write(index, cache.get(index)));
        }
    }

    /** Makes the writes to a range durable, with the size that they need. */
    void sync(long from, long to) {
        take(from, to).forEach(write -> medium.set(write.index, write.block));
        long size = to == Long.MAX_VALUE ? cache.size() : Math.max(medium.size(), to);
        if (size != medium.size() || to == Long.MAX_VALUE) {
            medium.resize(size);
        }
    }

    /** Lets the writes to a range reach the medium as far as they would in a power cut, and forgets them. */
    void failSync(long from, long to, SplittableRandom random) {
        land(take(from, to), medium, Survival.any(random), random);
    }

    private List<Write> take(long from, long to) {
        List<Write> taken = new ArrayList<>();
        unsynced.removeIf(write -> {
            long start = (long) write.index * BLOCK_BYTES;
            return start + BLOCK_BYTES > from && start < to && taken.add(write);
        });
        return taken;
    }

    private static void land(List<Write> writes, Blocks target, Survival survival, SplittableRandom random) {
        for (Write write : writes) {
            target.set(write.index, survival.block(target.get(write.index), write.block, random));
        }
    }

    /** Drops the cached blocks that await no sync, so that reads show the medium. */
    void evict() {
        for (int index = 0; index < Blocks.countFor(cache.size()); index++) {
            int block = index;
            if (cache.get(index) != medium.get(index) && unsynced.stream().noneMatch(write -> write.index == block)) {
                cache.set(index, medium.get(index));
            }
        }
        cache.resize(cache.size());
    }

    /** Alters the cache and the medium alike. */
    void damage(Consumer<Blocks> harm) {
        sync(0, Long.MAX_VALUE);
        harm.accept(cache);
        harm.accept(medium);
    }

    Inode afterKill() {
        Inode copy = new Inode(cache.copy(), medium.copy());
        copy.unsynced.addAll(unsynced);
        return copy;
    }

    Inode afterPowerCut(Survival survival, SplittableRandom random) {
        Blocks left = medium.copy();
        land(unsynced, left, survival, random);
        left.resize(survival.size(medium.size(), cache.size(), random));
        return new Inode(left.copy(), left);
    }
}
