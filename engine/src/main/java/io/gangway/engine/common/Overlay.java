package io.gangway.engine.common;

import org.jspecify.annotations.Nullable;

/** A layer of changes over an older source. Deletes of single keys are passed on. */
public final class Overlay implements Source {
    private final Layer top;
    private final Source below;
    private final Direction direction;
    private Source current;
    private boolean tied;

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
        current.advance();
        if (tied) {
            below.advance();
        }
        choose();
    }

    private void choose() {
        byte[] older = below.key();
        for (KeyRange cleared; older != null && (cleared = top.clearedAround(older)) != null; older = below.key()) {
            below.seek(direction.end(cleared));
        }
        byte[] newer = top.key();
        int order = older == null ? -1 : newer == null ? 1 : direction.compare(newer, older);
        current = order <= 0 ? top : below;
        tied = order == 0;
    }

    @Override
    public byte @Nullable [] key() {
        return current.key();
    }

    @Override
    public boolean deleted() {
        return current.deleted();
    }

    @Override
    public byte[] value() {
        return current.value();
    }
}
