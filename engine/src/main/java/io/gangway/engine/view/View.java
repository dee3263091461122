package io.gangway.engine.view;

import io.gangway.engine.buffer.WriteBuffer;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Overlay;
import io.gangway.engine.common.Source;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.tree.Tree;
import io.gangway.io.Gate;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The write buffers over one published tree. Immutable, though the active buffer grows.
 *
 * @param frozen the buffer that a checkpoint is merging, of which the tree may already hold a part
 */
public record View(WriteBuffer active, @Nullable WriteBuffer frozen, Tree tree, PageStore.Published root) {
    byte @Nullable [] get(byte[] key, long lsn) {
        byte[] value = active.get(key, lsn);
        if (value == null && frozen != null) {
            value = frozen.get(key, lsn);
        }
        return value == null ? tree.get(key) : value == WriteBuffer.DELETED ? null : value;
    }

    /** Returns the entries as of an LSN, with the deletes among them. */
    Source scan(KeyRange range, Direction direction, long lsn, Gate gate) {
        Source source = tree.scan(range, direction, gate);
        if (frozen != null && frozen.mayChange(range)) {
            source = new Overlay(frozen.scan(range, direction, lsn), source, direction);
        }
        return active.mayChange(range) ? new Overlay(active.scan(range, direction, lsn), source, direction) : source;
    }

    /** Says whether either buffer has a write in a range. No commit may be under way. */
    public boolean hasBuffered(KeyRange range) {
        return Stream.of(active, Objects.requireNonNullElse(frozen, active))
                .anyMatch(buffer -> buffer.clearedSince(range, 0) || buffer.writtenSince(range, 0, true) != null);
    }

    long generation() {
        return root.manifest().generation();
    }
}
