package io.gangway;

/**
 * Numbers that start at 1 and are never given twice, through crashes and from any number of threads. Thread-safe. Not
 * for users to implement.
 *
 * <p>Each thread sees them rise. They may skip: those that were reserved and not given are lost when the store closes.
 * A backup, once opened, may give again the numbers that were given after it was taken.
 */
public interface Sequence {
    /**
     * Returns the next number. That is no part of any transaction, and may be done inside one. Numbers are reserved in
     * blocks, so few calls wait for a flush.
     *
     * @throws IllegalStateException if the store is closed or read-only
     * @throws DiskFullException if a block must be reserved, and there is no room
     * @throws StoreFailedException if a block must be reserved, and the store has stopped writing
     */
    long next();
}
