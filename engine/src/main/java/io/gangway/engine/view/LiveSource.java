package io.gangway.engine.view;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Overlay;
import io.gangway.engine.common.Source;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hides the deletes of a source. It jumps known {@link Gaps}, and reports new ones. */
public final class LiveSource implements Source {

    /** Keeps each report, which is checked under the commit lock, short. */
    private static final int REPORT_EVERY = 256;

    private final Overlay source;
    private final Direction direction;
    private final Gaps gaps;
    private final long lsn;
    private final Consumer<KeyRange> report;

    public LiveSource(Overlay source, Direction direction, Gaps gaps, long lsn, Consumer<KeyRange> report) {
        this.source = source;
        this.direction = direction;
        this.gaps = gaps;
        this.lsn = lsn;
        this.report = report;
    }

    @Override
    public void seek(byte[] bound) {
        source.seek(gaps.skip(bound, direction, lsn));
        if (onDelete()) {
            skipDeletes(bound);
        }
    }

    @Override
    public void advance() {
        source.advance();
        if (onDelete()) {
            byte[] key = Objects.requireNonNull(source.key());
            skipDeletes(direction == Direction.FORWARD ? key : Keys.successor(key));
        }
    }

    private boolean onDelete() {
        return !source.atEnd() && source.deleted();
    }

    private void skipDeletes(byte[] start) {
        int deletes = 0;
        byte[] passed = start;
        while (onDelete()) {
            byte[] key = Objects.requireNonNull(source.key());
            byte[] next = direction.after(key);
            passed = ++deletes % Gaps.MIN_DELETES == 0 ? gaps.skip(next, direction, lsn) : next;
            if (passed == next) {
                source.advance();
            } else {
                source.seek(passed);
            }
            if (deletes % REPORT_EVERY == 0) {
                report.accept(direction.between(start, passed));
            }
        }
        if (deletes >= Gaps.MIN_DELETES) {
            report.accept(direction.between(start, passed));
        }
    }

    @Override
    public byte @Nullable [] key() {
        return source.key();
    }

    @Override
    public boolean atEnd() {
        return source.atEnd();
    }

    @Override
    public int compareKey(byte[] other) {
        return source.compareKey(other);
    }

    @Override
    public byte @Nullable [] copyKey(byte[] spare) {
        return source.copyKey(spare);
    }

    @Override
    public boolean deleted() {
        return false;
    }

    @Override
    public byte[] value() {
        return source.value();
    }

    @Override
    public long deadline() {
        return source.deadline();
    }
}
