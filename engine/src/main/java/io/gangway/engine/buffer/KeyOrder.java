package io.gangway.engine.buffer;

import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.io.Headroom;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Puts a write buffer's keys in order, as late as it can. One thread at a time adds; any may ask for the order.
 *
 * <p>Inserting keys one by one costs a commit more than all its other work in memory, and many tables are never
 * scanned. So a table's new keys are only queued, through their lowest link, and are sorted together when a scan
 * needs them. A table that was scanned, in this buffer or the one before, is kept in order by the writer instead, so
 * that scans find nothing left to do.
 */
final class KeyOrder {
    /** One table's keys that are not in the list yet: those from the newest back to the last that was inserted. */
    private static final class Queued {
        final long table;
        volatile int newest = Nodes.NONE;
        volatile int inserted = Nodes.NONE;
        volatile boolean scanned;
        boolean scannedBefore;

        Queued(long table) {
            this.table = table;
        }
    }

    private final Nodes nodes;
    private final SkipList list;
    private final ConcurrentNavigableMap<Long, Queued> tables = new ConcurrentSkipListMap<>();

    /** Held to insert into the list. {@link #add} only ever tries for it. */
    private final ReentrantLock lock = new ReentrantLock();

    /** Stays set if an error left a queue half inserted, which {@link Headroom} is there to prevent. Under the lock. */
    private boolean linking;

    /** The writer's own copy of {@link #tables}, which is quicker. */
    private final Map<Long, Queued> known = new HashMap<>();

    KeyOrder(Nodes nodes, @Nullable KeyOrder before) {
        this.nodes = nodes;
        this.list = new SkipList(nodes);
        if (before != null) {
            before.tables.values().stream()
                    .filter(queued -> queued.scanned)
                    .forEach(queued -> queueOf(queued.table).scannedBefore = true);
        }
    }

    void add(int node) {
        Queued queued = queueOf(Integer.toUnsignedLong(nodes.word(node, 0)));
        if ((queued.scanned || queued.scannedBefore) && lock.tryLock()) {
            try {
                insertAll(queued);
                list.insert(node);
            } finally {
                lock.unlock();
            }
        } else {
            nodes.setLink(node, 0, queued.newest);
            queued.newest = node;
        }
    }

    private Queued queueOf(long table) {
        Queued queued = known.get(table);
        if (queued == null) {
            queued = tables.computeIfAbsent(table, Queued::new);
            known.put(table, queued);
        }
        return queued;
    }

    /** Returns the list, which from now on holds every key in a range that was added before this call. */
    SkipList of(KeyRange range) {
        long last = lastTableOf(range);
        for (long table = tableOf(range.lower()); table <= last; table++) {
            Map.Entry<Long, Queued> found = tables.ceilingEntry(table);
            if (found == null || found.getKey() > last) {
                break;
            }
            Queued queued = found.getValue();
            catchUp(queued);
            // The flag is set only after the sort. Otherwise the writer might sort a long queue itself, under the
            // commit lock.
            if (!queued.scanned) {
                queued.scanned = true;
            }
            table = queued.table;
        }
        return list;
    }

    /** Returns the list if it holds every key in a range already, or else null. Never sorts or waits. */
    @Nullable
    SkipList ifComplete(KeyRange range) {
        long last = lastTableOf(range);
        for (Queued queued : tables.tailMap(tableOf(range.lower())).values()) {
            if (queued.table > last) {
                break;
            }
            if (queued.newest != queued.inserted) {
                return null;
            }
        }
        return list;
    }

    private void catchUp(Queued queued) {
        if (queued.newest != queued.inserted) {
            Headroom.checkDeep();
            lock.lock();
            try {
                insertAll(queued);
            } finally {
                lock.unlock();
            }
        }
    }

    /** Allocates before it changes a link, so that running out of memory leaves the queue whole. */
    private void insertAll(Queued queued) {
        if (linking) {
            throw new IllegalStateException("An error in another thread left the write buffer's keys half sorted");
        }
        int newest = queued.newest;
        int count = 0;
        for (int node = newest, end = queued.inserted; node != end; node = nodes.link(node, 0)) {
            count++;
        }
        if (count == 0) {
            return;
        }
        int[] sorted = new int[count];
        for (int node = newest; count > 0; node = nodes.link(node, 0)) {
            sorted[--count] = node;
        }
        NodeSort.sort(nodes, sorted);
        linking = true;
        for (int node : sorted) {
            list.insert(node);
        }
        queued.inserted = newest;
        linking = false;
    }

    /** Returns how many keys of a range are in the list, counting no further than a limit. Never sorts or waits. */
    int countInOrder(KeyRange range, int limit) {
        int count = 0;
        int node = list.ceiling(range.lower());
        for (; count < limit && node != Nodes.NONE && nodes.compare(node, range.upper()) < 0; count++) {
            node = list.next(node);
        }
        return count;
    }

    /** Says false if no key in a range can have been added. */
    boolean mayHold(KeyRange range) {
        Long table = tables.ceilingKey(tableOf(range.lower()));
        return table != null && table <= lastTableOf(range);
    }

    private static long lastTableOf(KeyRange range) {
        // A bound that is no more than a table's id comes before all of that table.
        return tableOf(range.upper()) - (range.upper().length <= Keys.TABLE_BYTES ? 1 : 0);
    }

    private static long tableOf(byte[] key) {
        return Integer.toUnsignedLong(Keys.word(key, 0, key.length));
    }
}
