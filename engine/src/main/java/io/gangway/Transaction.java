package io.gangway;

import java.util.concurrent.CompletableFuture;

/**
 * Reads and writes that take effect together or not at all. For one thread at a time, and tied to none.
 *
 * <p>It may read commits whose flush is still under way, so what it read is final only once it has committed or
 * prepared, even if it wrote nothing. After it has ended, its methods throw {@link IllegalStateException}.
 */
public interface Transaction extends WriteAccess, AutoCloseable {
    /** Commits with {@link Durability#SYNC}. */
    void commit();

    /**
     * Commits.
     *
     * @throws ConflictException if it lost to another transaction, and was rolled back
     * @throws DiskFullException if there was no room, and it was rolled back
     * @throws StoreFailedException if the outcome is unknown until the store is reopened
     */
    void commit(Durability durability);

    /**
     * Commits, and blocks only while the store's buffers are full. The future completes when the commit is durable and
     * visible, or with what {@link #commit} would throw; never in a thread that flushes the log.
     */
    CompletableFuture<Void> commitAsync();

    /**
     * Durably promises that the transaction can commit, without committing it. Fails as {@link #commit} does.
     *
     * @param id 1 to 256 bytes that no other prepared transaction has; if refused, the transaction stays usable
     * @throws IllegalStateException if it wrote to an unlogged table
     */
    PreparedTransaction prepare(byte[] id);

    /** Discards the writes, unless that was done already. Safe from any thread; it ends a wait for a lock. */
    void rollback();

    /** Rolls back, unless the transaction was committed or prepared. Safe from any thread, and never throws. */
    @Override
    void close();
}
