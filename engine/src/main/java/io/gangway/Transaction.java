package io.gangway;

import java.util.concurrent.CompletableFuture;

/**
 * Reads and writes that take effect together or not at all. For one thread at a time, and tied to none: a call that
 * overlaps another thread's throws {@link IllegalStateException}, and changes nothing. Not for users to implement.
 *
 * <p>It may read commits whose flush is still under way, so what it read is final only once it has committed or
 * prepared, even if it wrote nothing. After it has ended, its methods throw {@link IllegalStateException}, or {@link
 * SnapshotExpiredException} if it expired.
 */
public interface Transaction extends WriteAccess, AutoCloseable {
    /** A place in a transaction, to which its writes can be taken back. Not for users to implement. */
    interface Savepoint {
        /**
         * Discards the writes made since this savepoint, and ends the later savepoints. Locks, and what was read, stay.
         * It may be called again.
         *
         * @throws IllegalStateException if the transaction has ended, or a rollback to an earlier savepoint ended this
         *     one
         */
        void rollback();
    }

    /** Sets a savepoint. From then on, what a write replaces in this transaction is kept, and counts as its memory. */
    Savepoint savepoint();

    /** As {@link #commit(Durability)} with {@link Durability#SYNC}: on return, no crash takes the commit back. */
    void commit();

    /**
     * Checks for conflicts, waits for any written key that is locked or prepared, and commits. A transaction without
     * writes never conflicts, and only waits until what it read is durable.
     *
     * @throws ConflictException if it lost to another transaction or to a lock wait, and was rolled back
     * @throws DiskFullException if there was no room, and it was rolled back
     * @throws IllegalStateException if a table that it wrote was dropped or the store was closed, and it was rolled
     *     back
     * @throws StoreFailedException if the outcome is unknown until the store is reopened
     */
    void commit(Durability durability);

    /**
     * Commits, and blocks only while the store's buffers or its log are full, or too many earlier asynchronous commits
     * wait for a lock or a callback. From here on the transaction cannot be rolled back, and cancelling the future does
     * not stop it.
     *
     * <p>The future completes when the commit is durable and visible, or with what {@link #commit(Durability)} would
     * throw. That is never in a thread that flushes the log, so a dependent action may block, or use the store.
     *
     * @throws IllegalStateException if the transaction has ended
     */
    CompletableFuture<Void> commitAsync();

    /**
     * Durably promises that the transaction can commit, without committing it. This ends it, and the result takes over.
     * A serializable one also waits for prepared writers of what it read, and otherwise waits and fails as {@link
     * #commit(Durability)} does.
     *
     * @param id 1 to 256 bytes, which are copied
     * @throws IllegalArgumentException if the id has another length, a transaction in doubt has it, or the heap has no
     *     room for its record; this one stays usable
     * @throws IllegalStateException if it wrote to an unlogged table; it stays usable
     */
    PreparedTransaction prepare(byte[] id);

    /**
     * Discards the writes and frees the locks, unless that was done already. Safe from any thread; it ends a wait for a
     * lock.
     *
     * @throws IllegalStateException if it was committed, prepared or handed to {@link #commitAsync}
     */
    void rollback();

    /**
     * Rolls back, unless it was committed, prepared or handed to {@link #commitAsync}. Safe from any thread, and never
     * throws.
     */
    @Override
    void close();
}
