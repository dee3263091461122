package io.gangway.engine.commit;

import io.gangway.engine.lock.Request;

/** When one call's time for waiting on locks runs out. The time starts with its first wait. One thread at a time. */
public final class LockDeadline {
    private boolean started;
    private boolean startedForTurn;
    private long nanos;

    /**
     * Says whether a wait starts the time. A call that begins by waiting for the turn has all its time for keys too.
     */
    boolean startsWith(Request request) {
        return !started || (startedForTurn && !request.isForTurn());
    }

    void start(Request request, long untilNanos) {
        started = true;
        startedForTurn = request.isForTurn();
        nanos = untilNanos;
    }

    void extend(long untilNanos) {
        nanos = untilNanos;
    }

    /** Returns the deadline, as a reading of the store's clock. */
    long nanos() {
        return nanos;
    }
}
