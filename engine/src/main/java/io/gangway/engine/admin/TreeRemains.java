package io.gangway.engine.admin;

import io.gangway.StoreException;
import io.gangway.engine.admin.Losses.LostKeys;
import io.gangway.engine.admin.PageRemains.Found;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.page.Pointer;
import io.gangway.engine.tree.Page;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads every entry that is left of a tree. One thread.
 *
 * <p>A ruined leaf loses its own range. A ruined branch loses nothing if the map is readable: the blocks that the map
 * lists and the walk did not reach are the pages beneath it.
 */
final class TreeRemains {
    private static final KeyRange ALL = new KeyRange(KeyRange.LOGGED.lower(), KeyRange.UNLOGGED.upper());

    private final PageRemains pages;
    private final BiConsumer<byte[], byte[]> entries;
    private final Losses losses;
    private final List<LostKeys> branches = new ArrayList<>();
    private final BitSet unreached = new BitSet();

    TreeRemains(PageRemains pages, BiConsumer<byte[], byte[]> entries, Losses losses) {
        this.pages = pages;
        this.entries = entries;
        this.losses = losses;
    }

    void read(Found top, @Nullable BitSet map) {
        if (map != null) {
            unreached.or(map);
        }
        walk(top.pointer(), top.level(), ALL);
        if (!branches.isEmpty()) {
            adoptOrphans();
        }
        if (map == null || !unreached.isEmpty()) {
            losses.keys().addAll(branches);
        }
    }

    private void walk(Pointer pointer, int level, KeyRange range) {
        Page copied;
        try {
            copied = Page.of(read(pointer), level, pointer, pages.reader());
        } catch (StoreException e) {
            (level == 0 ? losses.keys() : branches).add(lost(range, e));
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
            value = leaf.holdsPointer(index) ? read(leaf.pointer(index)) : leaf.value(index);
        } catch (StoreException e) {
            losses.keys().add(lost(KeyRange.ofKey(leaf.key(index)), e));
            return;
        }
        entries.accept(leaf.key(index), value);
    }

    private void adoptOrphans() {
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
            if (!owned.get((int) orphan.pointer().block())) {
                Page copied = pageOf(orphan);
                byte[] key = copied.key(copied.count() - 1);
                branches.stream()
                        .map(LostKeys::range)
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

    /** The cause's message lacks the advice to salvage. */
    private static LostKeys lost(KeyRange range, StoreException failure) {
        Throwable cause = failure.getCause();
        return new LostKeys(range, String.valueOf((cause == null ? failure : cause).getMessage()));
    }
}
