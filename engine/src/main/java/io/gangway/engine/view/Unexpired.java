package io.gangway.engine.view;

import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Moment;
import io.gangway.engine.common.Source;
import org.jspecify.annotations.Nullable;

/** Hides the entries of a source whose deadline is past. */
public record Unexpired(Source source, Moment moment) implements Source {
    @Override
    public void seek(byte[] bound) {
        source.seek(bound);
        skipExpired();
    }

    @Override
    public void advance() {
        source.advance();
        skipExpired();
    }

    private void skipExpired() {
        while (!source.atEnd() && Deadline.isPast(source.deadline(), moment)) {
            source.advance();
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
