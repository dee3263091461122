package io.gangway.engine.memory;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.engine.common.Settings;
import io.gangway.io.Memory;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Divides a heap among the open stores and their transactions. Thread-safe.
 *
 * <table>
 * <caption>Parts of the heap</caption>
 * <tr><th><th>One store<th>Several
 * <tr><td>buffers, old buffers, prepared and open transactions<td>3/4<td>7/16, and the buffers that users sized
 * <tr><td>more for small transactions, so that a large one never shuts them out<td>1/16<td>1/16
 * <tr><td>write buffers of the default size, past which the largest is checkpointed<td>its own size<td>1/10
 * <tr><td>the same with those being merged, past which memory is <em>short</em><td><td>1/5
 * </table>
 *
 * <p>Memory is also short when the whole is nearly used. Buffers of the default size then shrink to an eightieth of the
 * heap between them, so that writers wait for checkpoints, and checkpoints do not sleep. A transaction never waits: it
 * gets its memory, or is refused.
 */
public final class HeapBudget {
    private static final long MIN_BUFFER_BYTES = 64 << 10;

    private final long heapBytes;
    private final List<Account> accounts = new CopyOnWriteArrayList<>();
    private final AtomicLong chargedBytes = new AtomicLong();

    /** No other lock is taken under this one. */
    private final ReentrantLock lock = new ReentrantLock();

    // As of the last rebalancing.
    private volatile long transactionBytes;
    private volatile long heldBytes;
    private volatile boolean isShort;

    private HeapBudget(Memory memory) {
        heapBytes = memory.heapBytes();
    }

    /** Counts a store in, until its account is closed. */
    public static Account open(Settings settings) {
        HeapBudget budget = settings.environment().memory().shared(HeapBudget.class, HeapBudget::new);
        Account account = new Account(budget, settings);
        budget.accounts.add(account);
        budget.rebalance();
        return account;
    }

    void close(Account account) {
        accounts.remove(account);
        rebalance();
    }

    /** Looks at what each store holds now, and sets what it and the transactions may have. */
    void rebalance() {
        lock.lock();
        try {
            long total = 0;
            long userSized = 0;
            long buffers = 0;
            long held = 0;
            for (Account account : accounts) {
                long inBuffers = account.usage().bufferBytes();
                total += inBuffers + account.usage().otherBytes() + account.heldBytes();
                held += account.heldBytes();
                buffers += account.shrinks() ? inBuffers : 0;
                userSized += account.shrinks() ? 0 : inBuffers;
            }
            boolean several = accounts.size() > 1;
            long limit = Math.min(heapBytes / 4 * 3, several ? heapBytes / 16 * 7 + userSized : Long.MAX_VALUE);
            transactionBytes = limit - total;
            heldBytes = held;
            isShort = isNearlyUsed(chargedBytes.get()) || (several && buffers > heapBytes / 5);
            sizeBuffers(several);
        } finally {
            lock.unlock();
        }
    }

    private boolean isNearlyUsed(long charged) {
        return charged > transactionBytes - heapBytes / 16;
    }

    @GuardedBy("lock")
    private void sizeBuffers(boolean several) {
        Account largest = null;
        long filling = 0;
        for (Account account : accounts) {
            if (account.shrinks()) {
                filling += account.usage().fillingBytes();
                if (!account.usage().isCheckpointing()
                        && (largest == null
                                || account.usage().fillingBytes()
                                        > largest.usage().fillingBytes())) {
                    largest = account;
                }
            }
        }
        long sliver = Math.max(MIN_BUFFER_BYTES, shareOf(heapBytes / 80));
        for (Account account : accounts) {
            if (isShort) {
                account.limitBuffer(sliver);
            } else if (several && account == largest && filling > heapBytes / 10) {
                account.limitBuffer(Math.max(sliver, account.usage().fillingBytes()));
            } else {
                account.limitBuffer(Long.MAX_VALUE);
            }
        }
    }

    /** Takes more for a transaction that would then have a total, and says false if there is no room. */
    boolean tryCharge(long bytes, long totalBytes) {
        if (tryChargeNow(bytes, totalBytes)) {
            return true;
        }
        // The figures may include old buffers and forgotten transactions that nobody needs any more.
        accounts.forEach(Account::reclaim);
        rebalance();
        return tryChargeNow(bytes, totalBytes);
    }

    private boolean tryChargeNow(long bytes, long totalBytes) {
        long room = Math.max(transactionBytes, heapBytes / 32) + (totalBytes <= heapBytes / 256 ? heapBytes / 16 : 0);
        for (long charged = chargedBytes.get(); charged + bytes <= room; charged = chargedBytes.get()) {
            if (chargedBytes.compareAndSet(charged, charged + bytes)) {
                if (!isShort && isNearlyUsed(charged + bytes)) {
                    rebalance();
                }
                return true;
            }
        }
        return false;
    }

    /** Changes what transactions hold by a signed amount, without asking. */
    void adjust(long bytes) {
        chargedBytes.addAndGet(bytes);
    }

    long freeBytes() {
        return transactionBytes - chargedBytes.get();
    }

    /** Returns one store's equal part of some bytes. */
    long shareOf(long bytes) {
        return bytes / Math.max(1, accounts.size());
    }

    boolean isShort() {
        return isShort;
    }

    boolean isShared() {
        return accounts.size() > 1;
    }

    long heapBytes() {
        return heapBytes;
    }

    long heldBytes() {
        return heldBytes;
    }
}
