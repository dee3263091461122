package io.gangway.engine.memory;

import io.gangway.engine.common.Settings;
import java.io.Closeable;

/** One store's part in the {@link HeapBudget}. Thread-safe. */
public final class Account implements Closeable {
    /** How much a store may grow or shrink before the budget looks at it again. */
    private static final long STEP_BYTES = 32 << 10;

    private static final long MAX_SMALL_COMMIT_BYTES = 8 << 20;

    private final HeapBudget budget;
    private final Settings settings;
    private volatile Usage usage = Usage.NONE;
    private volatile Runnable wake = () -> {};
    private volatile Runnable reclaim = () -> {};
    private volatile long bufferLimit;
    private volatile long heldBytes;
    private volatile long notedBytes;

    Account(HeapBudget budget, Settings settings) {
        this.budget = budget;
        this.settings = settings;
        this.bufferLimit = settings.writeBufferBytes();
    }

    /**
     * Connects the store.
     *
     * @param onFull starts a checkpoint if one is due, and takes no lock
     * @param onRefusal lets go of what nobody needs any more
     */
    public void connect(Usage storeUsage, Runnable onFull, Runnable onRefusal) {
        usage = storeUsage;
        wake = onFull;
        reclaim = onRefusal;
    }

    /** Tells the budget if the store has grown or shrunk. It is called after each commit, outside the commit lock. */
    public void noteChange() {
        long bytes = usage.bufferBytes() + usage.otherBytes();
        if (Math.abs(bytes - notedBytes) >= STEP_BYTES) {
            notedBytes = bytes;
            budget.rebalance();
        }
    }

    /** Has the budget look at every store again. */
    public void rebalance() {
        budget.rebalance();
    }

    /** Returns the size at which the write buffer is full at this moment. */
    public long bufferLimit() {
        return bufferLimit;
    }

    void limitBuffer(long bytes) {
        long limit = shrinks() ? Math.min(bytes, settings.writeBufferBytes()) : settings.writeBufferBytes();
        if (limit != bufferLimit) {
            bufferLimit = limit;
            if (usage.fillingBytes() >= limit) {
                wake.run();
            }
        }
    }

    /** Returns how much of the write buffer a commit must need to become a layer of its own. */
    public long largeCommitBytes() {
        return Math.min(MAX_SMALL_COMMIT_BYTES, settings.writeBufferBytes() / 8);
    }

    /** Returns the least that a layer counts towards the write buffer, which bounds the number of layers. */
    public long layerBytes() {
        return settings.writeBufferBytes() / 16;
    }

    /** Returns the most that one transaction may have. Recovery needs that much in one piece. */
    public long transactionLimit() {
        return budget.heapBytes() / 2;
    }

    /** Returns what the gaps that scans have found may take. */
    public long gapLimit() {
        return Math.max(64 << 10, Math.min(4 << 20, budget.shareOf(budget.heapBytes() / 128)));
    }

    /** Returns what asynchronous commits that have not ended may take. */
    public long pendingLimit() {
        return Math.max(256 << 10, Math.min(64 << 20, budget.shareOf(budget.heapBytes() / 16)));
    }

    /**
     * Returns what old buffers may take before their oldest reader expires. Several stores share an eighth of the heap,
     * which is half of what one alone may take.
     */
    public long heldLimit() {
        long alone = settings.sizes().retainedBytes();
        long shared = budget.heapBytes() / 8;
        return isShared()
                ? Math.min(alone, Math.max(budget.shareOf(shared), shared - (budget.heldBytes() - heldBytes)))
                : alone;
    }

    /** Notes the memory of the merged buffers that readers keep alive. */
    public void setHeldBytes(long bytes) {
        heldBytes = bytes;
    }

    public long heldBytes() {
        return heldBytes;
    }

    /** Returns how much more transactions could have now. */
    public long freeBytes() {
        return budget.freeBytes();
    }

    public boolean isShort() {
        return budget.isShort();
    }

    /** Says whether other stores are open. */
    public boolean isShared() {
        return budget.isShared();
    }

    /** Returns a transaction's charge, which starts at nothing. */
    public Charge newCharge() {
        return new Charge(budget);
    }

    boolean shrinks() {
        return settings.sharesBuffer() && !settings.readOnly();
    }

    Usage usage() {
        return usage;
    }

    void reclaim() {
        reclaim.run();
    }

    @Override
    public void close() {
        budget.close(this);
    }
}
