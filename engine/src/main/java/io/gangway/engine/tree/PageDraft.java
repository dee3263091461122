package io.gangway.engine.tree;

import io.gangway.engine.common.Keys;
import io.gangway.engine.page.Pointer;
import io.gangway.io.Disk;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** The entries of a page that is being filled, in key order. One thread. */
final class PageDraft {
    /** So that a tree of the largest keys still branches, and mid-sized values waste little. */
    private static final int MIN_ENTRIES = 3;

    private static final int UNDERFULL_BYTES = Disk.BLOCK_BYTES * 2 / 5;

    private final ArrayDeque<Entry> entries = new ArrayDeque<>();
    private final long run;
    private int entryBytes;
    private int capacity = Disk.BLOCK_BYTES;

    PageDraft(long run) {
        this.run = run;
    }

    /** Adds an entry at the end, unless the page is full. */
    boolean offerLast(Entry entry) {
        boolean fits = fits(entry, entries.isEmpty() ? entry : entries.getFirst());
        if (fits) {
            entries.addLast(entry);
            entryBytes += entry.bytes();
        }
        return fits;
    }

    /** Takes entries from the end of the page before, until the two are about even. */
    void balanceWith(PageDraft before) {
        while (before.entries.size() > entries.size() || before.entries.size() > MIN_ENTRIES) {
            Entry moved = before.entries.getLast();
            if (entryBytes + moved.bytes() > before.entryBytes - moved.bytes() || !fits(moved, entries.getLast())) {
                return;
            }
            entries.addFirst(before.entries.removeLast());
            entryBytes += moved.bytes();
            before.entryBytes -= moved.bytes();
        }
    }

    private boolean fits(Entry added, Entry farEnd) {
        int size = PageWriter.sizeOf(
                entries.size() + 1, entryBytes + added.bytes(), Keys.commonPrefix(added.key(), farEnd.key()), run);
        if (entries.size() < MIN_ENTRIES) {
            capacity = Math.max(capacity, Pointer.blocksFor(size) * Disk.BLOCK_BYTES);
        }
        return size <= capacity;
    }

    boolean isUnderfull() {
        if (entries.size() <= 1) {
            return entries.size() == 1;
        }
        int prefix =
                Keys.commonPrefix(entries.getFirst().key(), entries.getLast().key());
        return PageWriter.sizeOf(entries.size(), entryBytes, prefix, run) < UNDERFULL_BYTES;
    }

    int count() {
        return entries.size();
    }

    List<Entry> entries() {
        return new ArrayList<>(entries);
    }
}
