package io.gangway;

import io.gangway.engine.view.Scan;
import java.util.Map;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** A {@link Cursor} over a scan of stored keys. */
record TypedCursor<K, V>(TableHandle<K, V> table, Scan scan) implements Cursor<K, V> {
    @Override
    public boolean next() {
        table.info().checkExists();
        return scan.next();
    }

    @Override
    public K key() {
        table.info().checkExists();
        return table.key(scan.key());
    }

    @Override
    public V value() {
        table.info().checkExists();
        return table.values().decode(scan.value());
    }

    @Override
    public Stream<Map.Entry<K, V>> stream() {
        scan.checkUsable();
        int traits = Spliterator.ORDERED | Spliterator.NONNULL;
        Spliterator<Map.Entry<K, V>> entries = new Spliterators.AbstractSpliterator<>(Long.MAX_VALUE, traits) {
            @Override
            public boolean tryAdvance(Consumer<? super Map.Entry<K, V>> action) {
                boolean found = next();
                if (found) {
                    action.accept(Map.entry(key(), value()));
                }
                return found;
            }
        };
        return StreamSupport.stream(entries, false).onClose(this::close);
    }

    @Override
    public void close() {
        scan.close();
    }
}
