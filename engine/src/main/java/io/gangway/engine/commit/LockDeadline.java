package io.gangway.engine.commit;

import io.gangway.engine.lock.Request;
import org.jspecify.annotations.Nullable;

/**
 * When one call's time for waiting on locks runs out. One thread at a time.
 *
 * <p>Its waits for keys share the timeout, and whatever it does between them does not count. Each wait for the turn has
 * a timeout of its own, since the turn is no lock that the user asked for.
 */
public final class LockDeadline {
    private @Nullable Request request;
    private long beganNanos;
    private long spentNanos;
    private long nanos;

    boolean isFor(Request other) {
        return request == other;
    }

    void start(Request wait, long nowNanos, long timeoutNanos) {
        request = wait;
        beganNanos = nowNanos;
        nanos = nowNanos + timeoutNanos - (wait.isForTurn() ? 0 : spentNanos);
    }

    void stop(long nowNanos) {
        spentNanos += request == null || request.isForTurn() ? 0 : nowNanos - beganNanos;
        request = null;
    }

    void extend(long untilNanos) {
        nanos = untilNanos;
    }

    /** Returns the deadline of the wait under way, as a reading of the store's clock. */
    long nanos() {
        return nanos;
    }
}
