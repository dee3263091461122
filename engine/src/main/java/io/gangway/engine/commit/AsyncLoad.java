package io.gangway.engine.commit;

import io.gangway.checkpoint.core.BackPressure;
import io.gangway.engine.memory.Account;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Holds back those who commit asynchronously while too many earlier commits wait: for a lock, for the log, or for a
 * thread to run their callbacks. Thread-safe.
 */
public final class AsyncLoad {
    /** About what a waiting commit takes beyond its record, with its future and its callback. */
    private static final long OBJECT_BYTES = 1024;

    private final Account account;
    private final BackPressure backPressure;
    private final AtomicLong pendingBytes = new AtomicLong();

    public AsyncLoad(Account account, BackPressure backPressure) {
        this.account = account;
        this.backPressure = backPressure;
    }

    /** Counts a commit in, and returns what to give to {@link #remove} when its callback starts. */
    public long add(long recordBytes) {
        // One large commit must not hold all others back while it waits. The heap's budget counts it in full.
        long bytes = Math.min(OBJECT_BYTES + 2 * recordBytes, Math.max(2 * OBJECT_BYTES, account.pendingLimit() / 2));
        pendingBytes.addAndGet(bytes);
        return bytes;
    }

    public void remove(long bytes) {
        pendingBytes.addAndGet(-bytes);
    }

    /** Waits for room. It is called after a commit was handed over, since others may be waiting for its locks. */
    public void throttle() {
        if (!hasRoom()) {
            backPressure.await(this::hasRoom);
        }
    }

    private boolean hasRoom() {
        return pendingBytes.get() <= account.pendingLimit();
    }
}
