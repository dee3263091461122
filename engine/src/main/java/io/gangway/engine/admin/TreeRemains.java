package io.gangway.engine.admin;

import io.gangway.StoreException;
import io.gangway.engine.admin.Losses.LostKeys;
import io.gangway.engine.admin.PageRemains.Found;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.RangeSet;
import io.gangway.engine.page.Pointer;
import io.gangway.engine.page.RunEntry;
import io.gangway.engine.tree.Page;
import io.gangway.engine.tree.Tree;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads every entry that is left of a tree and its runs. One thread.
 *
 * <p>A ruined leaf loses its own range. A ruined branch loses nothing if the map is readable: the blocks that the map
 * lists and the walk did not reach are the pages beneath it. Each page says which run it belongs to.
 */
final class TreeRemains {
    static final KeyRange ALL = new KeyRange(KeyRange.LOGGED.lower(), KeyRange.UNLOGGED.upper());

    /** Takes entries. */
    interface Sink {
        /** Takes a value, or {@link Layer#DELETED}, which replaces any that came before. */
        void accept(byte[] key, byte[] value, long deadline);
    }

    private final PageRemains pages;
    private final Sink entries;
    private final Losses losses;
    private final boolean hasMap;
    private final List<LostKeys> branches = new ArrayList<>();

    /** The ranges of the ruined branches of the tree that is being read. */
    private final List<KeyRange> ruined = new ArrayList<>();

    private final BitSet unreached = new BitSet();
    /** Where the tree that is being read may have entries. */
    private RangeSet coverage = RangeSet.ALL;

    TreeRemains(PageRemains pages, @Nullable BitSet map, Sink entries, Losses losses) {
        this.hasMap = map != null;
        if (map != null) {
            unreached.or(map);
        }
        this.pages = pages;
        this.entries = entries;
        this.losses = losses;
    }

    void readTree(Pointer top, int height) {
        read(new Found(top, height - 1, Tree.NO_RUN));
    }

    /** Reads a run, after the tree and the older runs. */
    void readRun(RunEntry run) {
        run.filter().forEach(block -> setBlocks(unreached, block, false));
        coverage = run.coverage();
        read(new Found(run.top(), run.height() - 1, run.number()));
    }

    private void read(Found top) {
        ruined.clear();
        walk(top.pointer(), top.level(), ALL);
        if (!ruined.isEmpty()) {
            adoptOrphans(top.run());
        }
    }

    /**
     * Reports the ranges of the ruined branches as lost, unless every page beneath them is known to have been found.
     */
    void finish() {
        if (!hasMap || !unreached.isEmpty()) {
            losses.keys().addAll(branches);
        }
    }

    private void walk(Pointer pointer, int level, KeyRange range) {
        Page copied;
        try {
            copied = Page.of(read(pointer), level, pointer, pages.reader());
        } catch (StoreException e) {
            if (level > 0) {
                ruined.add(range);
            }
            coverage.within(range).ranges().forEach(part -> (level == 0 ? losses.keys() : branches).add(lost(part, e)));
            return;
        }
        for (int i = 0; i < copied.count(); i++) {
            if (level == 0) {
                copy(copied, i);
            } else {
                byte[] upper = i + 1 < copied.count() ? copied.key(i + 1) : range.upper();
                walk(copied.pointer(i), level - 1, new KeyRange(i == 0 ? range.lower() : copied.key(i), upper));
            }
        }
    }

    private void copy(Page leaf, int index) {
        byte[] value;
        try {
            value = leaf.isDelete(index)
                    ? Layer.DELETED
                    : leaf.holdsPointer(index) ? read(leaf.pointer(index)) : leaf.value(index);
        } catch (StoreException e) {
            losses.keys().add(lost(KeyRange.ofKey(leaf.key(index)), e));
            return;
        }
        entries.accept(leaf.key(index), value, leaf.deadline(index));
    }

    private void adoptOrphans(long run) {
        List<Found> orphans = pages.pagesAt(unreached.stream())
                .sorted(Comparator.comparingInt(Found::level).reversed())
                .toList();
        // What something points to is no orphan. That includes a user's large value that looks like a page.
        BitSet owned = new BitSet();
        for (Found orphan : orphans) {
            Page copied = pageOf(orphan);
            for (int i = 0; i < copied.count(); i++) {
                if (copied.holdsPointer(i)) {
                    setBlocks(owned, copied.pointer(i), true);
                }
            }
        }
        for (Found orphan : orphans) {
            if (orphan.run() == run && !owned.get((int) orphan.pointer().block())) {
                Page copied = pageOf(orphan);
                byte[] key = copied.key(copied.count() - 1);
                ruined.stream()
                        .filter(range -> range.contains(key))
                        .findFirst()
                        .ifPresent(range -> walk(orphan.pointer(), orphan.level(), range));
            }
        }
    }

    private Page pageOf(Found page) {
        return Page.of(pages.reader().readFromDisk(page.pointer()), page.level(), page.pointer(), pages.reader());
    }

    private byte[] read(Pointer pointer) {
        setBlocks(unreached, pointer, false);
        return pages.reader().readFromDisk(pointer);
    }

    private static void setBlocks(BitSet blocks, Pointer pointer, boolean value) {
        if (pointer.block() + pointer.blocks() <= Integer.MAX_VALUE) {
            blocks.set((int) pointer.block(), (int) pointer.block() + pointer.blocks(), value);
        }
    }

    /** Describes a loss by the failure's cause, since the failure's own message advises a salvage. */
    private static LostKeys lost(KeyRange range, StoreException failure) {
        Throwable cause = failure.getCause();
        return new LostKeys(range, String.valueOf((cause == null ? failure : cause).getMessage()));
    }
}
