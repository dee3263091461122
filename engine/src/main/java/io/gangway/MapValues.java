package io.gangway;

import io.gangway.engine.common.Direction;
import java.util.AbstractCollection;
import java.util.Iterator;
import java.util.Objects;
import java.util.Spliterator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The values of a {@link TableMap}. Immutable. */
final class MapValues<K, V> extends AbstractCollection<V> {
    private final TableMap<K, V> map;
    private final TablePart<K, V> part;
    private final Direction direction;

    MapValues(TableMap<K, V> map, TablePart<K, V> part, Direction direction) {
        this.map = map;
        this.part = part;
        this.direction = direction;
    }

    @Override
    public int size() {
        return map.size();
    }

    @Override
    public boolean isEmpty() {
        return map.isEmpty();
    }

    @Override
    public void clear() {
        map.clear();
    }

    @Override
    public Iterator<V> iterator() {
        return new MapIterator<>(part, direction, scan -> part.entryAt(scan).getValue());
    }

    @Override
    public Spliterator<V> spliterator() {
        return MapIterator.split(iterator(), 0);
    }

    @Override
    public boolean contains(@Nullable Object value) {
        return map.containsValue(value);
    }

    @Override
    public boolean remove(@Nullable Object value) {
        byte[] encoded = part.encoded(value);
        for (byte[] key; (key = part.find(direction, encoded)) != null; ) {
            if (part.replace(key, encoded, null)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public boolean removeIf(Predicate<? super V> filter) {
        Objects.requireNonNull(filter, "filter");
        return map.entrySet().removeIf(entry -> filter.test(entry.getValue()));
    }
}
