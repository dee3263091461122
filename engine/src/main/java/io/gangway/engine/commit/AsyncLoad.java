package io.gangway.engine.commit;

import io.gangway.checkpoint.core.BackPressure;
import io.gangway.engine.memory.Account;
import io.gangway.io.Callbacks;
import io.gangway.io.Clock;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Holds back those who commit asynchronously while too many earlier commits wait: for a lock, for the log, or for a
 * thread to run their callbacks. Thread-safe.
 */
public final class AsyncLoad {
    /** About what a waiting commit takes beyond its record, with its future and its callback. */
    private static final long OBJECT_BYTES = 1024;

    private static final long MIN_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(20);

    private final Account account;
    private final BackPressure backPressure;
    private final Clock clock;
    private final long patienceNanos;
    private final AtomicLong pendingBytes = new AtomicLong();

    /** What may wait beyond the limit, because callbacks have stood still. */
    private volatile long extraBytes;

    public AsyncLoad(Account account, BackPressure backPressure, Clock clock, long lockTimeoutNanos) {
        this.clock = clock;
        this.patienceNanos = Math.max(MIN_PATIENCE_NANOS, 2 * Math.min(lockTimeoutNanos, Long.MAX_VALUE / 4));
        this.account = account;
        this.backPressure = backPressure;
    }

    /** Counts a commit in, and returns what to give to {@link #remove} when its callback starts. */
    public long add(long recordBytes) {
        // A commit counts as half the limit at most, so that one large one does not hold all others back. The heap's
        // budget still counts it in full.
        long bytes = Math.min(OBJECT_BYTES + 2 * recordBytes, Math.max(2 * OBJECT_BYTES, account.pendingLimit() / 2));
        pendingBytes.addAndGet(bytes);
        return bytes;
    }

    public void remove(long bytes) {
        pendingBytes.addAndGet(-bytes);
    }

    /**
     * Waits for room. It is called after a commit was handed over, since others may be waiting for its locks.
     *
     * <p>Every wait for a lock ends, but the callbacks may be waiting for this very thread. So if there is no room
     * after two lock timeouts, and at least 20 seconds, the limit doubles until they have caught up.
     */
    public void throttle() {
        if (pendingBytes.get() <= account.pendingLimit()) {
            if (extraBytes != 0) {
                extraBytes = 0;
            }
        } else if (!hasRoom() && !Callbacks.isCallbackThread()) {
            long began = clock.nanos();
            long before = pendingBytes.get();
            backPressure.await(() -> hasRoom() || clock.nanos() - began > patienceNanos);
            if (pendingBytes.get() >= before && clock.nanos() - began > patienceNanos) {
                extraBytes = 2 * before - account.pendingLimit();
            }
        }
    }

    private boolean hasRoom() {
        return pendingBytes.get() <= account.pendingLimit() + extraBytes;
    }
}
