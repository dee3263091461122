package io.gangway;

import io.gangway.engine.common.Sizes;
import io.gangway.io.Environment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SortedSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An ordered, transactional key-value store in one directory. Thread-safe. Not for users to implement.
 *
 * <p>Reads on the store itself never wait for a writer. They see every commit that has returned, and none that a crash
 * could take back, {@link Durability#DEFERRED} ones aside. An interrupt ends a wait for a key, and nothing else; the
 * flag stays set.
 *
 * <p>Every method that writes may throw {@link DiskFullException} or {@link StoreFailedException}, and throws {@link
 * IllegalStateException} if the store is read-only. After {@link #close}, every other method throws that too. A null
 * argument is a {@link NullPointerException}.
 */
public interface Store extends ReadAccess, AutoCloseable {
    /** As {@link #open(Path, Options)} with the default options, which create a store where there is none. */
    static Store open(Path directory) {
        return open(directory, Options.builder().build());
    }

    /**
     * Opens a store, and recovers it if it was not closed. Opening one that exists needs no free space. A refusal
     * changes nothing.
     *
     * @param directory the store's own. To create a store it must be empty, but for dot files and {@code lost+found}.
     *     If it is moved, replaced or deleted while the store is open, the store stops.
     * @throws StoreLockedException if it is open already, in this process or another
     * @throws CorruptionException if it is damaged, or a part is missing
     * @throws StoreException if the directory cannot be read, or holds other files and no store, a newer format, a
     *     backup that was cut short, or no store while the options create none; or if a read-only store's log does not
     *     fit the heap
     */
    static Store open(Path directory, Options options) {
        return TypedStore.open(directory, options, Environment.SYSTEM, Sizes.DEFAULT);
    }

    /** As {@link #openTemporary(Options)} with the default options. */
    static Store openTemporary() {
        return openTemporary(Options.builder().build());
    }

    /**
     * Creates a store for tests or scratch data, in a private directory under {@code java.io.tmpdir} that {@link
     * #close} deletes. It is the real engine, but never syncs, whatever the options' sync method. Its backups are
     * durable.
     *
     * @throws IllegalArgumentException if the options say read-only
     * @throws StoreException if the directory cannot be created
     */
    static Store openTemporary(Options options) {
        return TypedStore.openTemporary(options);
    }

    /** As {@link #table(String, Codec, Codec)} with {@link Codecs#BYTES}, which opens any logged table. */
    Table<byte[], byte[]> table(String name);

    /**
     * Returns a table, creating it durably if it is absent. That is no part of any transaction. The table remembers the
     * built-in codecs that it was created with; {@link Codecs#BYTES} and users' own codecs go with any.
     *
     * @param name any text of up to 255 bytes in UTF-8
     * @throws IllegalArgumentException if the name is too long or has an unpaired surrogate, or the table is unlogged
     *     or was created with a different built-in codec
     */
    <K, V> Table<K, V> table(String name, Codec<K> keys, Codec<V> values);

    /**
     * As {@link #table(String, Codec, Codec)}, for one whose writes are not logged. It survives a clean close, and is
     * empty after a crash, in a backup, and after a close that found no room on the disk for its latest writes. A
     * transaction that writes to it cannot be prepared.
     *
     * @throws IllegalArgumentException also if the table exists and is logged
     */
    <K, V> Table<K, V> unloggedTable(String name, Codec<K> keys, Codec<V> values);

    /** Returns the names of the tables of both kinds, as an unmodifiable copy. */
    SortedSet<String> tableNames();

    /**
     * Durably removes a table, if it exists. Its handles and cursors end, those of snapshots too, and transactions that
     * have read from it meet a conflict.
     *
     * @throws ConflictException if one of its keys stays locked or prepared past the lock timeout, or an interrupt ends
     *     that wait
     */
    void dropTable(String name);

    /**
     * Sets a key's value, in a transaction of its own that is durable on return.
     *
     * @throws ConflictException if the key stays locked or prepared past the lock timeout, or an interrupt ends that
     *     wait
     * @throws IllegalArgumentException past the limits of {@link WriteAccess#put}
     */
    <K, V> void put(Table<K, V> table, K key, V value);

    /**
     * As {@link #put(Table, Object, Object)}, for a key that expires; see {@link WriteAccess#put(Table, Object, Object,
     * Duration)}.
     *
     * @throws IllegalArgumentException also if the lifetime is not positive
     */
    <K, V> void put(Table<K, V> table, K key, V value, Duration lifetime);

    /** Removes a key, if it is there. Durable on return, and waits and fails as {@link #put} does. */
    <K, V> void delete(Table<K, V> table, K key);

    /**
     * Runs work in a serializable transaction on the calling thread, and commits it durably. If the work throws, this
     * rolls back and rethrows, once what the work read is durable.
     *
     * <p>After a conflict the work is run again, so it must write only through its argument, and must not keep that.
     * After repeated conflicts it holds other writers off, so it gets through however hot the keys.
     *
     * <p>A write through the store from inside the work is a commit of its own. If it is to something that the work has
     * read, it throws {@link IllegalStateException} and is not made.
     *
     * @throws ConflictException only on a lock timeout, or if an interrupt ends a wait for a key
     * @throws SnapshotExpiredException if the work ran for so long that its transaction expired
     */
    void update(Consumer<WriteAccess> work);

    /** As {@link #update(Consumer)}, and returns the result of the run that committed. */
    <T extends @Nullable Object> T compute(Function<WriteAccess, T> work);

    /** As {@link #update(Consumer)}, and commits as {@link Transaction#commit(Durability)} does. */
    void update(Durability durability, Consumer<WriteAccess> work);

    /** As {@link #compute(Function)}, and commits as {@link Transaction#commit(Durability)} does. */
    <T extends @Nullable Object> T compute(Durability durability, Function<WriteAccess, T> work);

    /**
     * Returns the sequence of a name, which need not have been used before. Sequences' names are apart from tables'.
     *
     * @param name any text of up to 255 bytes in UTF-8
     * @throws IllegalArgumentException if the name is too long, or has an unpaired surrogate
     */
    Sequence sequence(String name);

    /**
     * Returns a future that completes after any commit in a range that was not yet visible at this call, whoever makes
     * it, XA's recovery included; and when a key there that {@link WriteAccess#firstForUpdate} passed over is released.
     * It may also complete for no reason. So a consumer that watches, then begins and looks, and then waits, never
     * misses work.
     *
     * <p>It completes on a callback thread, where a dependent action may block or use the store. It fails with {@link
     * IllegalStateException} when the table is dropped or the store closes, and with {@link StoreFailedException} when
     * the store stops. Completing or cancelling it in any way frees it, so cancel one that is no longer needed.
     */
    <K, V> CompletableFuture<Void> watch(Table<K, V> table, Range<K> range);

    /**
     * Estimates what a range holds, from a number of pages that does not grow with the range. It is exact for up to 100
     * keys, where deleted and expired ones that are not yet removed count towards that limit; and otherwise usually
     * within 20%.
     */
    <K, V> Estimate estimate(Table<K, V> table, Range<K> range);

    /**
     * Returns a live view of a table, in the table's own order. Each call is one transaction of its own, durable on
     * return; only those that go through an iterator, such as {@code removeIf} and {@code replaceAll}, take one for
     * each entry.
     *
     * <p>{@code compute}, {@code merge} and the conditional calls are atomic, and may run their function again. Values
     * are compared by their encoding, and a write makes its key permanent. Nulls are refused. {@code size} visits every
     * key. Iterators are weakly consistent, and hold nothing between steps, so they need no closing.
     */
    <K, V> ConcurrentNavigableMap<K, V> asMap(Table<K, V> table);

    /** Returns a view with every commit that has returned, and no later one. Cheap, and never waits. Close it. */
    Snapshot snapshot();

    /** As {@link #begin(Isolation)} with {@link Isolation#SERIALIZABLE}. */
    Transaction begin();

    /**
     * Begins a transaction, which reads as of now and is not run again after a conflict. Never waits. It holds memory
     * until it ends, so use try-with-resources.
     */
    Transaction begin(Isolation isolation);

    /**
     * Returns the transactions that {@link Transaction#prepare} left in doubt, also before a restart, as an
     * unmodifiable copy in the order of their ids. XA's branches are not among them.
     */
    List<PreparedTransaction> prepared();

    /** Returns once every earlier {@link Durability#DEFERRED} commit is durable. */
    void sync();

    /**
     * Moves all commits from the log into the pages, at full speed, and returns when that is durable. Reads and commits
     * go on. No commit needs this: it only shortens the next recovery. If it fails, no commit is lost.
     */
    void checkpoint();

    /**
     * Packs the pages and gives free space back to the file system, while reads and commits go on. Space that an open
     * snapshot, cursor or transaction holds is kept.
     *
     * <p>It also erases. Afterwards no file of the store holds data that was deleted or overwritten before the call,
     * the log and free pages included. That is not promised if a snapshot, cursor or transaction from before the call
     * is still open, or if one from during the call outlasts the packing by a second. Expired keys go too, unless they
     * are locked or prepared, or the disk is too full to remove them. Backups and the archive keep theirs.
     *
     * @throws DiskFullException if there is no room for a new segment of the log, and for the outcomes of prepared
     *     transactions in it
     * @throws StoreException if the archive cannot be written, so that the log must keep such data
     */
    void compact();

    /**
     * Copies the store, while reads and commits go on. The copy is durable on return, and opens as a store, with every
     * commit that returned before this began and the transactions then prepared. Its unlogged tables are empty. It
     * knows its position, so {@link Restore} can roll it forward, unless it has been written to since. A copy
     * that was cut short does not open, and its failure does not harm this store.
     *
     * @throws StoreException if the directory is neither empty nor absent, lies within this store, or cannot be written
     * @throws CorruptionException if this store is damaged
     */
    void backup(Path emptyDirectory);

    /**
     * Reads all of the store from the disk, past the store's cache, and checks every checksum and the order of the
     * keys. Reads and commits go on.
     *
     * @throws CorruptionException at the first damage
     */
    void verify();

    /** Returns the store's figures, which do not change afterwards. Touches no file. */
    Stats stats();

    /**
     * Completes commits under way, makes deferred ones durable, ends transactions, cursors and waits for keys, and
     * releases every thread, file and buffer. Prepared transactions stay in doubt. Every commit is then in the
     * archive, unless that cannot be written, or does not answer for 20 seconds. Works on a full disk. May be called
     * twice, and from any thread; each call returns only when the directory is free.
     *
     * @throws StoreFailedException if a deferred commit could not be made durable; the store is closed all the same
     */
    @Override
    void close();
}
