package io.gangway.engine.replica;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Measures for how long a member's requests have gone without an answer. The lock of its {@link Outbox} guards it.
 *
 * <p>Threads that queue for one key send their requests one after the other. Without a majority, each would wait for a
 * whole timeout in turn. So a request's timeout counts from when the outage began, or from its call if that is later.
 */
final class Outage {
    /** If no request has waited for this long, the outage may be over, and is forgotten. */
    private static final long FORGET_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Whether any request has waited since the last answer. */
    private boolean unanswered;

    private long sinceNanos;
    private long lastWaitNanos;

    /** Notes a new request, and returns when its timeout begins. It takes when its call first waited, if it did. */
    long requested(long now, @Nullable Long calledNanos) {
        if (!isUnderWay(now)) {
            sinceNanos = now;
        }
        unanswered = true;
        lastWaitNanos = now;
        return calledNanos == null ? now : calledNanos - sinceNanos > 0 ? calledNanos : sinceNanos;
    }

    /** Notes that a request is still waiting. */
    void waiting(long now) {
        lastWaitNanos = now;
    }

    /** Notes that a batch was decided, and whether other requests still wait. */
    void answered(long now, boolean othersWait) {
        unanswered = othersWait;
        sinceNanos = now;
    }

    boolean hasLasted(long now, long nanos) {
        return isUnderWay(now) && now - sinceNanos >= nanos;
    }

    private boolean isUnderWay(long now) {
        return unanswered && now - lastWaitNanos < FORGET_NANOS;
    }
}
