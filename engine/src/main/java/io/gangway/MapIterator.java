package io.gangway;

import io.gangway.engine.common.Direction;
import io.gangway.engine.view.Scan;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Steps through a {@link TablePart}. It keeps only its place, and seeks anew for each entry. One thread at a time. */
final class MapIterator<T> implements Iterator<T> {
    private record Step<T>(byte[] key, T element) {}

    private final TablePart<?, ?> part;
    private final Direction direction;
    private final Function<Scan, T> read;

    /** What lies beyond the last element that was found, or null at the end. */
    private @Nullable TablePart<?, ?> rest;

    private @Nullable Step<T> next;
    private byte @Nullable [] removable;

    MapIterator(TablePart<?, ?> part, Direction direction, Function<Scan, T> read) {
        this.part = part;
        this.direction = direction;
        this.read = read;
        this.rest = part;
    }

    /** The default spliterators promise a size, and a stream fails if a concurrent write changes that. */
    static <T> Spliterator<T> split(Iterator<T> iterator, int characteristics) {
        return Spliterators.spliteratorUnknownSize(
                iterator, characteristics | Spliterator.ORDERED | Spliterator.NONNULL | Spliterator.CONCURRENT);
    }

    @Override
    public boolean hasNext() {
        if (next == null && rest != null) {
            next = rest.first(direction, scan -> new Step<>(scan.key(), read.apply(scan)));
            rest = next == null ? null : rest.beyond(next.key, false, direction);
        }
        return next != null;
    }

    @Override
    public T next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        Step<T> step = Objects.requireNonNull(next);
        next = null;
        removable = step.key;
        return step.element;
    }

    @Override
    public void remove() {
        if (removable == null) {
            throw new IllegalStateException("The iterator is not on an entry; call next first");
        }
        part.remove(removable);
        removable = null;
    }
}
