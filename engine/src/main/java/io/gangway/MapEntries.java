package io.gangway;

import io.gangway.engine.common.Direction;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Spliterator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The entries of a {@link TableMap}. Immutable. */
final class MapEntries<K, V> extends AbstractSet<Map.Entry<K, V>> {
    private final TableMap<K, V> map;
    private final TablePart<K, V> part;
    private final Direction direction;

    MapEntries(TableMap<K, V> map, TablePart<K, V> part, Direction direction) {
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
    public Iterator<Map.Entry<K, V>> iterator() {
        return new MapIterator<>(part, direction, scan -> new WritingThrough(part.entryAt(scan)));
    }

    @Override
    public Spliterator<Map.Entry<K, V>> spliterator() {
        return MapIterator.split(iterator(), Spliterator.DISTINCT);
    }

    @Override
    public boolean contains(@Nullable Object other) {
        if (!(other instanceof Map.Entry<?, ?> entry) || entry.getKey() == null || entry.getValue() == null) {
            return false;
        }
        byte[] key = part.storedKey(entry.getKey());
        return part.matches(key, part.get(key), part.encoded(entry.getValue()));
    }

    @Override
    public boolean remove(@Nullable Object other) {
        return other instanceof Map.Entry<?, ?> entry
                && contains(entry)
                && map.remove(entry.getKey(), entry.getValue());
    }

    /** An entry that has changed since the filter saw it stays. */
    @Override
    public boolean removeIf(Predicate<? super Map.Entry<K, V>> filter) {
        Objects.requireNonNull(filter, "filter");
        boolean removed = false;
        for (Map.Entry<K, V> entry : this) {
            removed |= filter.test(entry) && map.remove(entry.getKey(), entry.getValue());
        }
        return removed;
    }

    @SuppressWarnings("serial") // it is no more serializable than its map
    private final class WritingThrough extends AbstractMap.SimpleEntry<K, V> {
        WritingThrough(Map.Entry<K, V> entry) {
            super(entry);
        }

        @Override
        public V setValue(V value) {
            map.put(getKey(), value);
            return super.setValue(value);
        }
    }
}
