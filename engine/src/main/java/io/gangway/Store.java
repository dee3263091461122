package io.gangway;

import io.gangway.engine.Engine;
import io.gangway.io.Environment;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedSet;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An ordered, transactional key-value store in one directory. Thread-safe.
 *
 * <p>Reads on the store itself never wait for a writer. They see every commit that has returned, and none that a crash
 * could take back, {@link Durability#DEFERRED} ones aside. An interrupt ends a lock wait, and nothing else.
 */
public interface Store extends ReadAccess, AutoCloseable {
    /** Opens or creates a store with the default options. */
    static Store open(Path directory) {
        return open(directory, Options.builder().build());
    }

    /**
     * Opens a store, and recovers it if it was not closed.
     *
     * @throws StoreLockedException if it is open already
     * @throws CorruptionException if it is damaged, or a part is missing
     * @throws StoreException if the directory holds other files, or a newer format
     */
    static Store open(Path directory, Options options) {
        return TypedStore.open(directory, options, Environment.SYSTEM, Engine.PAGE_FILE_BYTES);
    }

    /** Returns a table of raw bytes, creating it durably if it is absent. */
    Table<byte[], byte[]> table(String name);

    /**
     * Returns a table, creating it durably if it is absent. A name is any text of up to 255 bytes in UTF-8.
     *
     * @throws IllegalArgumentException if the table is unlogged, or was created with a different built-in codec
     */
    <K, V> Table<K, V> table(String name, Codec<K> keys, Codec<V> values);

    /**
     * As {@link #table}, for one whose writes are not logged. It survives a clean close, and is empty after a
     * crash, in a backup, and after a close that found no room on the disk for its latest writes.
     */
    <K, V> Table<K, V> unloggedTable(String name, Codec<K> keys, Codec<V> values);

    /** Returns the names of the tables, as they are now. */
    SortedSet<String> tableNames();

    /** Durably removes a table, if it exists, and ends its handles. Waits for its locked and prepared keys. */
    void dropTable(String name);

    /** Sets a key's value, in a durable transaction of its own. */
    <K, V> void put(Table<K, V> table, K key, V value);

    /** Removes a key, in a durable transaction of its own. */
    <K, V> void delete(Table<K, V> table, K key);

    /**
     * Runs work in a serializable transaction, and commits it durably. If the work throws, this rolls back and
     * rethrows. After a conflict the work is run again, so it must write only through its argument.
     *
     * @throws ConflictException only on a lock timeout or an interrupt
     */
    void update(Consumer<WriteAccess> work);

    /** As {@link #update}, and returns the result of the run that committed. */
    <T extends @Nullable Object> T compute(Function<WriteAccess, T> work);

    /** Returns the store as it is now, unchanging until closed. */
    Snapshot snapshot();

    /** Begins a {@link Isolation#SERIALIZABLE} transaction. */
    Transaction begin();

    /** Begins a transaction. */
    Transaction begin(Isolation isolation);

    /** Returns the transactions that {@link Transaction#prepare} left in doubt, also before a restart; not XA's. */
    List<PreparedTransaction> prepared();

    /** Makes every earlier {@link Durability#DEFERRED} commit durable. */
    void sync();

    /** Moves all commits from the log into the pages, at full speed, and returns when that is durable. */
    void checkpoint();

    /** Gives free space back to the file system, while reads and commits go on. */
    void compact();

    /**
     * Copies the store, while reads and commits go on. The copy opens as a store, with every commit that returned
     * before this began and the transactions then prepared. A copy that was cut short does not open.
     *
     * @throws StoreException if the directory is neither empty nor absent
     */
    void backup(Path emptyDirectory);

    /** Reads all of the store from the disk, while it is in use, and throws {@link CorruptionException} at damage. */
    void verify();

    /** Returns the store's figures, as they are now. */
    Stats stats();

    /**
     * Completes commits under way, ends transactions and cursors, and releases everything. May be called twice.
     *
     * @throws StoreFailedException if a deferred commit could not be made durable
     */
    @Override
    void close();
}
