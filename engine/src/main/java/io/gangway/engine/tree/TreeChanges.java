package io.gangway.engine.tree;

import io.gangway.engine.common.Changes;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.RangeSet;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.Pointer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entries of a run within some ranges, as changes to the tree. Large values stay where they are. One thread. */
final class TreeChanges implements Changes {
    private final PageReader reader;
    private final RangeSet ranges;
    private final int pieceBytes;
    private final Leaves leaves;
    private final Deque<Page> piece = new ArrayDeque<>();
    private int index;

    TreeChanges(Tree run, RangeSet ranges, int pieceBytes) {
        this.reader = run.reader();
        this.ranges = ranges;
        this.pieceBytes = pieceBytes;
        this.leaves = new Leaves(run, this::isWanted);
    }

    private boolean isWanted(KeyRange range) {
        return ranges.overlaps(range.lower(), range.upper());
    }

    @Override
    public @Nullable Change next() {
        while (!piece.isEmpty() || readPiece()) {
            Page leaf = piece.element();
            Change change = leaf.change(index++);
            if (index == leaf.count()) {
                piece.remove();
                index = 0;
            }
            if (ranges.contains(change.key())) {
                return change;
            }
        }
        return null;
    }

    private boolean readPiece() {
        List<Pointer> pages = new ArrayList<>();
        Leaves.Place leaf;
        for (long bytes = 0; bytes < pieceBytes && (leaf = leaves.next()) != null; ) {
            if (isWanted(leaf.range())) {
                pages.add(leaf.page());
                bytes += leaf.page().length();
            }
        }
        List<byte[]> copies = reader.readOnce(pages, pieceBytes);
        for (int i = 0; i < pages.size(); i++) {
            piece.add(Page.of(copies.get(i), 0, pages.get(i), reader));
        }
        return !pages.isEmpty();
    }
}
