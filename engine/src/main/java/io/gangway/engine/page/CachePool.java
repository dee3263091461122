package io.gangway.engine.page;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.engine.common.Settings;
import io.gangway.io.Memory;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The caches of the stores whose options leave the size open, which together keep to a quarter of the JVM's direct
 * memory. Thread-safe.
 *
 * <p>A store gets a cache of its own while there is room for one. After that it joins the cache with the fewest stores,
 * where eviction takes memory from idle stores and gives it to busy ones. A cache is freed with its last store.
 */
final class CachePool {
    private static final int MAX_SHARERS = 1 << (Long.SIZE - 2 - PageCache.BLOCK_BITS);

    private static final class Shared {
        final CacheSlots slots;
        final BitSet ids = new BitSet();
        volatile int sharers;

        Shared(long bytes) {
            slots = new CacheSlots(bytes);
        }
    }

    private final long limitBytes;
    private final ReentrantLock lock = new ReentrantLock();

    @GuardedBy("lock")
    private final List<Shared> caches = new ArrayList<>();

    private CachePool(Memory memory) {
        limitBytes = memory.directBytes() / 4;
    }

    /** Returns a store's cache. */
    static PageCache open(Settings settings) {
        return settings.sharesCache()
                ? settings.environment()
                        .memory()
                        .shared(CachePool.class, CachePool::new)
                        .join(settings.cacheBytes())
                : new PageCache(settings.cacheBytes());
    }

    private PageCache join(long cacheBytes) {
        lock.lock();
        try {
            Shared cache = choose(cacheBytes);
            int id = cache.ids.nextClearBit(0);
            PageCache joined = new PageCache(cache.slots, baseOf(id), () -> cache.sharers, () -> leave(cache, id));
            cache.ids.set(id);
            cache.sharers++;
            return joined;
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private Shared choose(long cacheBytes) {
        Shared emptiest = caches.stream()
                .min(Comparator.comparingInt(cache -> cache.sharers))
                .orElse(null);
        if (emptiest != null && emptiest.sharers < MAX_SHARERS && (caches.size() + 1) * cacheBytes > limitBytes) {
            return emptiest;
        }
        Shared added = new Shared(cacheBytes);
        caches.add(added);
        return added;
    }

    private void leave(Shared cache, int id) {
        lock.lock();
        try {
            if (cache.sharers == 1) {
                caches.remove(cache);
                cache.slots.close();
            } else {
                // The next store to get this id would mistake these blocks for its own, so they are evicted.
                cache.slots.evictAll(baseOf(id), baseOf(id + 1));
            }
            cache.ids.clear(id);
            cache.sharers--;
        } finally {
            lock.unlock();
        }
    }

    private static long baseOf(int id) {
        return (long) id << PageCache.BLOCK_BITS;
    }
}
