package io.gangway;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Keys;
import io.gangway.engine.view.Scan;
import java.util.AbstractMap;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableSet;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The map that {@link Store#asMap} returns, and its views of a range or in the other direction. Immutable. */
final class TableMap<K, V> extends AbstractMap<K, V> implements ConcurrentNavigableMap<K, V> {
    private final TablePart<K, V> part;
    private final Direction direction;
    private final Direction back;

    TableMap(TablePart<K, V> part, Direction direction) {
        this.part = part;
        this.direction = direction;
        this.back = direction.opposite();
    }

    @Override
    public int size() {
        return (int) Math.min(Integer.MAX_VALUE, part.reads().count(part.range()));
    }

    @Override
    public boolean isEmpty() {
        return part.first(direction, Scan::key) == null;
    }

    @Override
    public boolean containsKey(@Nullable Object key) {
        return part.get(part.storedKey(key)) != null;
    }

    @Override
    public boolean containsValue(@Nullable Object value) {
        return part.find(direction, part.encoded(value)) != null;
    }

    @Override
    public @Nullable V get(@Nullable Object key) {
        byte[] stored = part.storedKey(key);
        return part.table().valueOrNull(stored, part.get(stored));
    }

    private @Nullable V change(@Nullable Object key, Function<TablePart<K, V>.Slot, @Nullable V> work) {
        return part.<@Nullable V>change(part.storedKey(key), work);
    }

    @Override
    public @Nullable V put(K key, V value) {
        Objects.requireNonNull(value, "value");
        return change(key, slot -> slot.swap(value));
    }

    @Override
    public void putAll(Map<? extends K, ? extends V> entries) {
        part.putAll(entries);
    }

    @Override
    public @Nullable V putIfAbsent(K key, V value) {
        Objects.requireNonNull(value, "value");
        return change(key, slot -> slot.isPresent() ? slot.value() : slot.swap(value));
    }

    @Override
    public @Nullable V replace(K key, V value) {
        Objects.requireNonNull(value, "value");
        return change(key, slot -> slot.isPresent() ? slot.swap(value) : null);
    }

    @Override
    public boolean replace(K key, V expected, V value) {
        Objects.requireNonNull(value, "value");
        return part.replace(part.storedKey(key), part.encoded(expected), value);
    }

    @Override
    public @Nullable V remove(@Nullable Object key) {
        return change(key, slot -> slot.swap(null));
    }

    @Override
    public boolean remove(@Nullable Object key, @Nullable Object expected) {
        return part.replace(part.storedKey(key), part.encoded(expected), null);
    }

    @Override
    public void clear() {
        part.clear();
    }

    @Override
    public @Nullable V compute(K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> function) {
        Objects.requireNonNull(function, "function");
        return change(key, slot -> slot.set(function.apply(key, slot.value())));
    }

    @Override
    public @Nullable V computeIfAbsent(K key, Function<? super K, ? extends @Nullable V> function) {
        Objects.requireNonNull(function, "function");
        return change(key, slot -> slot.isPresent() ? slot.value() : slot.set(function.apply(key)));
    }

    @Override
    public @Nullable V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends @Nullable V> function) {
        Objects.requireNonNull(function, "function");
        return change(key, slot -> {
            V before = slot.value();
            return before == null ? null : slot.set(function.apply(key, before));
        });
    }

    @Override
    public @Nullable V merge(K key, V value, BiFunction<? super V, ? super V, ? extends @Nullable V> function) {
        Objects.requireNonNull(value, "value");
        Objects.requireNonNull(function, "function");
        return change(key, slot -> {
            V before = slot.value();
            return slot.set(before == null ? value : function.apply(before, value));
        });
    }

    @Override
    public void replaceAll(BiFunction<? super K, ? super V, ? extends V> function) {
        Objects.requireNonNull(function, "function");
        for (K key : keySet()) {
            computeIfPresent(key, (same, value) -> Objects.requireNonNull(function.apply(same, value), "value"));
        }
    }

    @Override
    public Comparator<? super K> comparator() {
        Comparator<K> forward = Comparator.comparing(part::storedKey, Keys.ORDER);
        return direction == Direction.FORWARD ? forward : forward.reversed();
    }

    private <T> @Nullable T nearest(K key, boolean inclusive, Direction towards, Function<Scan, T> read) {
        return part.beyond(part.storedKey(key), inclusive, towards).first(towards, read);
    }

    @Override
    public Map.@Nullable Entry<K, V> lowerEntry(K key) {
        return nearest(key, false, back, part::entryAt);
    }

    @Override
    public @Nullable K lowerKey(K key) {
        return nearest(key, false, back, part::keyAt);
    }

    @Override
    public Map.@Nullable Entry<K, V> floorEntry(K key) {
        return nearest(key, true, back, part::entryAt);
    }

    @Override
    public @Nullable K floorKey(K key) {
        return nearest(key, true, back, part::keyAt);
    }

    @Override
    public Map.@Nullable Entry<K, V> ceilingEntry(K key) {
        return nearest(key, true, direction, part::entryAt);
    }

    @Override
    public @Nullable K ceilingKey(K key) {
        return nearest(key, true, direction, part::keyAt);
    }

    @Override
    public Map.@Nullable Entry<K, V> higherEntry(K key) {
        return nearest(key, false, direction, part::entryAt);
    }

    @Override
    public @Nullable K higherKey(K key) {
        return nearest(key, false, direction, part::keyAt);
    }

    @Override
    public Map.@Nullable Entry<K, V> firstEntry() {
        return part.first(direction, part::entryAt);
    }

    @Override
    public K firstKey() {
        return present(part.first(direction, part::keyAt));
    }

    @Override
    public Map.@Nullable Entry<K, V> pollFirstEntry() {
        return part.poll(direction, part::entryAt);
    }

    @Override
    public Map.@Nullable Entry<K, V> lastEntry() {
        return part.first(back, part::entryAt);
    }

    @Override
    public K lastKey() {
        return present(part.first(back, part::keyAt));
    }

    @Override
    public Map.@Nullable Entry<K, V> pollLastEntry() {
        return part.poll(back, part::entryAt);
    }

    private K present(@Nullable K key) {
        if (key == null) {
            throw new NoSuchElementException("The map is empty");
        }
        return key;
    }

    @Override
    public ConcurrentNavigableMap<K, V> subMap(K from, boolean fromInclusive, K to, boolean toInclusive) {
        if (comparator().compare(from, to) > 0) {
            throw new IllegalArgumentException("A view's first bound lies beyond its second");
        }
        return tailMap(from, fromInclusive).headMap(to, toInclusive);
    }

    @Override
    public ConcurrentNavigableMap<K, V> subMap(K from, K to) {
        return subMap(from, true, to, false);
    }

    @Override
    public ConcurrentNavigableMap<K, V> headMap(K to, boolean inclusive) {
        return new TableMap<>(part.narrowed(part.storedKey(to), inclusive, back), direction);
    }

    @Override
    public ConcurrentNavigableMap<K, V> headMap(K to) {
        return headMap(to, false);
    }

    @Override
    public ConcurrentNavigableMap<K, V> tailMap(K from, boolean inclusive) {
        return new TableMap<>(part.narrowed(part.storedKey(from), inclusive, direction), direction);
    }

    @Override
    public ConcurrentNavigableMap<K, V> tailMap(K from) {
        return tailMap(from, true);
    }

    @Override
    public ConcurrentNavigableMap<K, V> descendingMap() {
        return new TableMap<>(part, back);
    }

    @Override
    public NavigableSet<K> keySet() {
        return new MapKeys<>(this, part, direction);
    }

    @Override
    public NavigableSet<K> navigableKeySet() {
        return keySet();
    }

    @Override
    public NavigableSet<K> descendingKeySet() {
        return descendingMap().keySet();
    }

    @Override
    public Collection<V> values() {
        return new MapValues<>(this, part, direction);
    }

    @Override
    public Set<Map.Entry<K, V>> entrySet() {
        return new MapEntries<>(this, part, direction);
    }
}
