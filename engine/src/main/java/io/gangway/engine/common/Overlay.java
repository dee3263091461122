package io.gangway.engine.common;

import org.jspecify.annotations.Nullable;

/** A layer of changes over an older source. Deletes are passed on; a deleted range as its first key. */
public final class Overlay implements Source {
    private final Layer top;
    private final Source below;
    private final Direction direction;
    private Source current;
    private boolean tied;
    private @Nullable KeyRange cleared;

    public Overlay(Layer top, Source below, Direction direction) {
        this.top = top;
        this.below = below;
        this.direction = direction;
        this.current = top;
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
        } else {
            current.advance();
        }
        if (tied) {
            below.advance();
        }
        choose();
    }

    private void choose() {
        byte[] older = below.key();
        int order = order(older);
        while (order <= 0 && top.key() != null && top.tooNew()) {
            top.advance();
            order = order(older);
        }
        current = order <= 0 ? top : below;
        tied = order == 0;
        cleared = order > 0 && older != null ? top.clearedAround(older) : null;
    }

    private int order(byte @Nullable [] older) {
        byte[] newer = top.key();
        return older == null ? -1 : newer == null ? 1 : direction.compare(newer, older);
    }

    @Override
    public byte @Nullable [] key() {
        return current.key();
    }

    @Override
    public boolean deleted() {
        return cleared != null || current.deleted();
    }

    @Override
    public byte[] value() {
        return current.value();
    }
}
