package io.gangway.engine.memory;

import org.jspecify.annotations.Nullable;

/** The memory that one transaction has reserved. One thread at a time raises it, and any may release it. */
public final class Charge {
    /** Most transactions stay below this, and never touch the shared budget. */
    private static final long FREE_BYTES = 4 << 10;

    private static final long MAX_STEP_BYTES = 128 << 10;

    private final HeapBudget budget;
    private volatile long bytes;
    private volatile boolean released;

    Charge(HeapBudget budget) {
        this.budget = budget;
    }

    /** Raises the charge to a total, and says false if the budget has no room. The commit lock must not be held. */
    public boolean tryCover(long totalBytes) {
        long more = lackOf(totalBytes);
        if (more > 0) {
            if (!budget.tryCharge(more, totalBytes)) {
                return false;
            }
            add(more);
        }
        return true;
    }

    /** Raises the charge to a total, for memory that cannot be refused. */
    public void cover(long totalBytes) {
        long more = lackOf(totalBytes);
        if (more > 0) {
            budget.adjust(more);
            add(more);
        }
    }

    private long lackOf(long totalBytes) {
        long lack = totalBytes - FREE_BYTES - bytes;
        return lack <= 0 ? 0 : lack + Math.min(MAX_STEP_BYTES, totalBytes / 2);
    }

    /** Nothing waits under this monitor. */
    private synchronized void add(long more) {
        bytes += more;
        // release() sets its flag and then reads the bytes, and this does the reverse. So if the two race, at least one
        // gives the bytes back.
        if (released) {
            giveBack();
        }
    }

    public long bytes() {
        return bytes;
    }

    /** Gives all back, along with whatever is charged later. */
    public void release() {
        released = true;
        if (bytes != 0) {
            giveBack();
        }
    }

    private synchronized void giveBack() {
        budget.adjust(-bytes);
        bytes = 0;
    }

    /** Returns the exception for a call that would take a transaction to a size for which there is no room. */
    public IllegalArgumentException refusal(long totalBytes, @Nullable Throwable cause) {
        return new IllegalArgumentException(
                "The heap of " + (budget.heapBytes() >> 20) + " MiB has no room for this transaction to grow to "
                        + totalBytes + " bytes, beside the other transactions and the write buffers; work in smaller"
                        + " transactions, or raise -Xmx",
                cause);
    }
}
