package io.gangway.engine.lock;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An exclusive lock, which its holder hands straight to the first in the queue. */
final class KeyLock {
    final byte[] key;
    final Set<Request> queue = new LinkedHashSet<>(0);

    @Nullable
    Owner holder;

    long handovers;

    KeyLock(byte[] key) {
        this.key = key;
    }
}
