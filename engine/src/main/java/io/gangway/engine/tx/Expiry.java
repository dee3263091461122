package io.gangway.engine.tx;

import io.gangway.SnapshotExpiredException;
import io.gangway.engine.commit.Lifecycle;
import io.gangway.engine.common.Layer;
import io.gangway.engine.memory.Account;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.view.Pin;
import io.gangway.io.Clock;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Ends snapshots, cursors and transactions from outside: the oldest when they keep too much memory alive, and all when
 * the store closes. Ending a transaction rolls it back, which releases its locks. Thread-safe.
 *
 * <p>Only a reader that is really old expires. A young one never does; the checkpoint waits for it instead. Nor does
 * one large commit or one large buffer end a reader that is not yet thirty times as old.
 */
public final class Expiry {
    private static final int OLD_AGES = 30;
    private static final long NAP_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private final StoreState state;
    private final Account account;
    private final Clock clock;
    private final long youngNanos;

    public Expiry(StoreState state, Clock clock, long youngNanos) {
        this.state = state;
        this.account = state.account();
        this.clock = clock;
        this.youngNanos = youngNanos;
    }

    /**
     * Lets go of the buffers that no reader needs, and ends the oldest readers until the rest fit the limit. Returns
     * false if young readers still hold too much.
     */
    public boolean expireOldReaders() {
        state.views().leaks().reclaimAll();
        // Under the lock no transaction can move its pin.
        state.lock.lock();
        try {
            for (Pin pin : state.views().pins()) {
                if (pin.holder() instanceof Lifecycle transaction) {
                    transaction.catchUp();
                }
            }
            while (true) {
                Map<Pin, Pin.State> pins = expirable();
                LongSummaryStatistics held = held(pins);
                account.setHeldBytes(held.getSum());
                long limit = account.heldLimit();
                if (held.getSum() <= limit || pins.isEmpty()) {
                    return true;
                }
                boolean bearable = held.getSum() - held.getMax() <= limit;
                if (!expireOldest(pins, bearable ? OLD_AGES * youngNanos : youngNanos, limit)) {
                    return bearable;
                }
            }
        } finally {
            state.lock.unlock();
            account.rebalance();
        }
    }

    /** As {@link #expireOldReaders}, and waits until young readers that hold too much have ended, or are old. */
    public void awaitYoungReaders() {
        while (!expireOldReaders()) {
            clock.sleep(NAP_NANOS);
        }
    }

    /** Lets go of what readers have forgotten, or have stopped needing since the last checkpoint. */
    public void reclaim() {
        if (account.heldBytes() > 0) {
            expireOldReaders();
        } else {
            state.views().leaks().reclaimAll();
        }
    }

    /** Ends every reader, because the store is closing. */
    public void endAll(Supplier<RuntimeException> reason) {
        state.views().pins().forEach(pin -> end(pin, reason));
    }

    private Map<Pin, Pin.State> expirable() {
        Map<Pin, Pin.State> pins = new HashMap<>();
        for (Pin pin : state.views().pins()) {
            Pin.State pinned = pin.stateIfOpen();
            if (pinned != null && pin.use() != Pin.Use.MAINTENANCE) {
                pins.put(pin, pinned);
            }
        }
        return pins;
    }

    /** Returns the sizes of the buffers that only these pins keep alive, after forgetting those that none needs. */
    private LongSummaryStatistics held(Map<Pin, Pin.State> pins) {
        Set<Layer> held = new HashSet<>();
        pins.values().stream().map(Pin.State::view).distinct().forEach(view -> held.addAll(view.layers()));
        long oldestTransaction = Long.MAX_VALUE;
        for (Map.Entry<Pin, Pin.State> pin : pins.entrySet()) {
            if (pin.getKey().use() == Pin.Use.TRANSACTION) {
                oldestTransaction = Math.min(oldestTransaction, pin.getValue().lsn());
            }
        }
        held.addAll(state.keepBuffersAfter(oldestTransaction));
        state.views().current().layers().forEach(held::remove);
        return held.stream().mapToLong(Layer::heapBytes).summaryStatistics();
    }

    /**
     * Ends the oldest pin, and all others on the same buffers, since only that frees anything. It spares those below an
     * age, and says whether it ended any.
     */
    private boolean expireOldest(Map<Pin, Pin.State> pins, long minAgeNanos, long limitBytes) {
        Comparator<Pin.State> byAge = Comparator.comparingLong(Pin.State::lsn)
                .thenComparingLong(pinned -> pinned.view().generation());
        List<Layer> oldest = Collections.min(pins.values(), byAge).view().layers();
        long now = clock.nanos();
        List<Pin> expired = pins.entrySet().stream()
                .filter(pin -> pin.getKey().ageNanos(now) >= minAgeNanos
                        && pin.getValue().view().layers().equals(oldest))
                .map(Map.Entry::getKey)
                .toList();
        expired.forEach(pin -> end(pin, () -> expired(limitBytes)));
        return !expired.isEmpty();
    }

    private static void end(Pin pin, Supplier<RuntimeException> reason) {
        if (pin.holder() instanceof Lifecycle transaction) {
            transaction.revoke(reason);
        }
        pin.end(reason);
    }

    private static RuntimeException expired(long limitBytes) {
        return new SnapshotExpiredException("Old snapshots, cursors and transactions held more than "
                + (limitBytes >> 20) + " MiB of write buffers, and this was the oldest; take a new one");
    }
}
