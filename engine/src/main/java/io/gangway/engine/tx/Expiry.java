package io.gangway.engine.tx;

import io.gangway.SnapshotExpiredException;
import io.gangway.engine.commit.Lifecycle;
import io.gangway.engine.common.Layer;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.view.Pin;
import io.gangway.io.Gate;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Ends snapshots, cursors and transactions from outside: the oldest when they keep too much memory alive, and all when
 * the store closes. Ending a transaction rolls it back, which releases its locks. Thread-safe.
 */
public final class Expiry {
    private final StoreState state;
    private final long capBytes;

    public Expiry(StoreState state, long capBytes) {
        this.state = state;
        this.capBytes = capBytes;
    }

    /** Lets go of the buffers that no reader needs, and ends the oldest readers until the rest fit the cap. */
    public void expireOldReaders() {
        // Under the lock no transaction can move its pin.
        state.lock.lock();
        try {
            for (Map<Pin, Pin.State> pins = expirable();
                    heldBytes(pins) > capBytes && !pins.isEmpty();
                    pins = expirable()) {
                expireOldest(pins);
            }
        } finally {
            state.lock.unlock();
        }
    }

    /** Ends every reader, because the store is closing. */
    public void endAll() {
        state.views().pins().forEach(pin -> end(pin, Gate::closed));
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

    /** Returns the size of the buffers that only these pins keep alive, after forgetting those that none needs. */
    private long heldBytes(Map<Pin, Pin.State> pins) {
        Set<Layer> held = new HashSet<>();
        long oldestTransaction = Long.MAX_VALUE;
        for (Map.Entry<Pin, Pin.State> pin : pins.entrySet()) {
            held.addAll(pin.getValue().view().layers());
            if (pin.getKey().use() == Pin.Use.TRANSACTION) {
                oldestTransaction = Math.min(oldestTransaction, pin.getValue().lsn());
            }
        }
        held.addAll(state.keepBuffersAfter(oldestTransaction));
        state.views().current().layers().forEach(held::remove);
        return held.stream().mapToLong(Layer::bytes).sum();
    }

    /** Ends the oldest pin, and all others on the same buffers, since only that frees anything. */
    private void expireOldest(Map<Pin, Pin.State> pins) {
        Comparator<Pin.State> byAge = Comparator.comparingLong(Pin.State::lsn)
                .thenComparingLong(pinned -> pinned.view().generation());
        List<Layer> oldest = Collections.min(pins.values(), byAge).view().layers();
        pins.forEach((pin, pinned) -> {
            if (pinned.view().layers().equals(oldest)) {
                end(pin, this::expired);
            }
        });
    }

    private static void end(Pin pin, Supplier<RuntimeException> reason) {
        if (pin.holder() instanceof Lifecycle transaction) {
            transaction.revoke(reason);
        }
        pin.end(reason);
    }

    private RuntimeException expired() {
        return new SnapshotExpiredException("Old snapshots, cursors and transactions held more than " + (capBytes >> 20)
                + " MiB of write buffers, and this was the oldest; take a new one");
    }
}
