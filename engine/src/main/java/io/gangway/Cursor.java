package io.gangway;

import java.util.Map;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * A position in a range, at first before its first entry. For one thread at a time. Not for users to implement.
 *
 * <p>It holds memory and disk space until it is closed or has passed its last entry, or is found unreachable. It ends
 * with its snapshot, transaction, table or store, and then throws {@link IllegalStateException}, or {@link
 * SnapshotExpiredException} if it expired. A read that meets damage throws {@link CorruptionException}.
 */
public interface Cursor<K, V> extends AutoCloseable {
    /** Moves to the next entry, and returns false if there is none. A transaction's cursor sees its writes ahead. */
    boolean next();

    /** Returns the entry's key, or throws {@link IllegalStateException} before the first and past the last. */
    K key();

    /** Returns the entry's value, or throws {@link IllegalStateException} before the first and past the last. */
    V value();

    /** Returns the entries after this one, read as the stream needs them. Closing the stream closes the cursor. */
    default Stream<Map.Entry<K, V>> stream() {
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

    /** Releases what the cursor holds. May be called twice. */
    @Override
    void close();
}
