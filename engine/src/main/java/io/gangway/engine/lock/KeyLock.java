package io.gangway.engine.lock;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An exclusive lock. Guarded by the commit lock. Its holder hands it straight to the first in the queue, so it is never
 * free while anyone waits.
 */
final class KeyLock {
    final byte[] key;
    final Set<Request> queue = new LinkedHashSet<>(0);

    @Nullable
    Owner holder;

    long handovers;

    /** Whether a consumer has passed over the key while its present holder had it. */
    boolean passedOver;

    KeyLock(byte[] key) {
        this.key = key;
    }
}
