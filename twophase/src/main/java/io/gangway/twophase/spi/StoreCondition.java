package io.gangway.twophase.spi;

import io.gangway.Store;
import io.gangway.StoreFailedException;
import io.gangway.engine.spi.BranchStore;
import io.gangway.engine.spi.Protection;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a health check can learn of a store, beyond its public API. */
public final class StoreCondition {
    private StoreCondition() {}

    /** Says whether the store's log or its checkpoints have found the disk full, and have found no room since. */
    public static boolean isDiskFull(Store store) {
        return ((BranchStore) store).isDiskFull();
    }

    /** Returns how well the store would outlive its disk. */
    public static Safety safety(Store store) {
        Protection now = ((BranchStore) store).protection();
        return new Safety(
                now.archive() != null, now.archivedPosition(), now.archiveLag(), now.archiveFailure(), now.backupAge());
    }

    /**
     * The state of a store's archive and backups.
     *
     * @param archiveFailure why the archive cannot be written, or null
     * @param backupAge null if no backup is known
     */
    public record Safety(
            boolean archives,
            long archivedPosition,
            Duration archiveLag,
            @Nullable String archiveFailure,
            @Nullable Duration backupAge) {}

    /** Says whether a store is open, but has stopped writing. */
    public static boolean hasFailed(Store store) {
        try {
            ((BranchStore) store).checkUsable();
            return false;
        } catch (StoreFailedException e) {
            return true;
        } catch (IllegalStateException closed) {
            return false;
        }
    }

    /** Says whether a store is open, and has not stopped writing. */
    public static boolean isUsable(Store store) {
        try {
            ((BranchStore) store).checkUsable();
            return true;
        } catch (StoreFailedException | IllegalStateException e) {
            return false;
        }
    }
}
