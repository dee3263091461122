package io.gangway.twophase.spi;

import io.gangway.Store;
import io.gangway.engine.spi.BranchStore;

/** What a health check can learn of a store, beyond its public API. */
public final class StoreCondition {
    private StoreCondition() {}

    /** Says whether the store's log or its checkpoints have found no room on the disk, and none since. */
    public static boolean isDiskFull(Store store) {
        return ((BranchStore) store).isDiskFull();
    }
}
