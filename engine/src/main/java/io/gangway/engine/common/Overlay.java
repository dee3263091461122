package io.gangway.engine.common;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A layer of changes over an older source. Deletes appear as entries. A deleted range appears as a delete of the first
 * key that it hides, and the rest of it is skipped.
 */
public final class Overlay implements Source {
    private final LayerSource top;
    private final Source below;
    private final Direction direction;
    private boolean onTop = true;
    private boolean tied;
    private @Nullable KeyRange cleared;

    public Overlay(LayerSource top, Source below, Direction direction) {
        this.top = top;
        this.below = below;
        this.direction = direction;
    }

    @Override
    public void seek(byte[] bound) {
        top.seek(bound);
        below.seek(bound);
        choose();
    }

    @Override
    public void advance() {
        if (cleared != null) {
            below.seek(direction.end(cleared));
        } else if (onTop) {
            top.advance();
        } else {
            below.advance();
        }
        if (tied) {
            below.advance();
        }
        choose();
    }

    private void choose() {
        int order = order();

        onTop = order <= 0;
        tied = order == 0;
        cleared = order > 0 && top.hasClears() ? top.clearedAround(Objects.requireNonNull(below.key())) : null;
    }

    /** Negative if the top comes first, or the source below has ended. */
    private int order() {
        byte[] newer = top.key();
        if (below.atEnd() || newer == null) {
            return below.atEnd() ? -1 : 1;
        }
        int order = below.compareKey(newer);
        return direction == Direction.FORWARD ? -order : order;
    }

    @Override
    public byte @Nullable [] key() {
        return onTop ? top.key() : below.key();
    }

    @Override
    public boolean atEnd() {
        return onTop && top.atEnd();
    }

    @Override
    public int compareKey(byte[] other) {
        return onTop ? top.compareKey(other) : below.compareKey(other);
    }

    @Override
    public byte @Nullable [] copyKey(byte[] spare) {
        return onTop ? top.copyKey(spare) : below.copyKey(spare);
    }

    @Override
    public boolean deleted() {
        return cleared != null || (onTop ? top.deleted() : below.deleted());
    }

    @Override
    public byte[] value() {
        return onTop ? top.value() : below.value();
    }

    @Override
    public long deadline() {
        return onTop ? top.deadline() : below.deadline();
    }
}
