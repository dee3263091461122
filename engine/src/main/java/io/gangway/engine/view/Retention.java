package io.gangway.engine.view;

import io.gangway.SnapshotExpiredException;
import io.gangway.engine.buffer.WriteBuffer;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Works out what old pins still hold, and ends the oldest when that is too much memory. One thread at a time. */
public final class Retention {
    private final Views views;
    private final long capBytes;

    public Retention(Views views, long capBytes) {
        this.views = views;
        this.capBytes = capBytes;
    }

    /** Lets go of buffers that no pin needs, keeps to the cap, and returns the pinned generations, sorted. */
    public long[] trim() {
        // Under the lock no transaction can move its pin, which it does without looking for a change of view.
        views.lock();
        try {
            while (heldBytes() > capBytes) {
                if (!expireOldest()) {
                    break;
                }
            }
            return states().mapToLong(state -> state.view().generation())
                    .distinct()
                    .sorted()
                    .toArray();
        } finally {
            views.unlock();
        }
    }

    /** Returns the size of the buffers that only pins keep alive. */
    private long heldBytes() {
        Set<WriteBuffer> held = new HashSet<>();
        long oldestTransaction = Long.MAX_VALUE;
        for (Pin pin : views.pins()) {
            Pin.State state = pin.stateIfOpen();
            if (state != null && pin.use != Pin.Use.MAINTENANCE) {
                held.add(state.view().active());
                held.add(Objects.requireNonNullElse(
                        state.view().frozen(), state.view().active()));
                oldestTransaction =
                        pin.use == Pin.Use.TRANSACTION ? Math.min(oldestTransaction, state.lsn()) : oldestTransaction;
            }
        }
        views.trimHistory(oldestTransaction);
        held.addAll(views.history());
        View view = views.current();
        return held.stream()
                .filter(buffer -> buffer != view.active() && buffer != view.frozen())
                .mapToLong(WriteBuffer::bytes)
                .sum();
    }

    private Stream<Pin.State> states() {
        return views.pins().stream().map(Pin::stateIfOpen).filter(Objects::nonNull);
    }

    /** Ends the oldest pin, and all with the same buffers, since only that frees anything. False if there is none. */
    private boolean expireOldest() {
        Map<Pin, Pin.State> expirable = new HashMap<>();
        for (Pin pin : views.pins()) {
            Pin.State state = pin.stateIfOpen();
            if (state != null && pin.use != Pin.Use.MAINTENANCE) {
                expirable.put(pin, state);
            }
        }
        if (expirable.isEmpty()) {
            return false;
        }
        View oldest = Collections.min(
                        expirable.values(),
                        Comparator.comparingLong(Pin.State::lsn)
                                .thenComparingLong(state -> state.view().generation()))
                .view();
        expirable.forEach((pin, state) -> {
            if (state.view().active() == oldest.active() && state.view().frozen() == oldest.frozen()) {
                pin.revoke(this::expired);
            }
        });
        return true;
    }

    private RuntimeException expired() {
        return new SnapshotExpiredException("Old snapshots, cursors and transactions held more than " + (capBytes >> 20)
                + " MiB of write buffers, and this was the oldest; take a new one");
    }

    /** Returns the age of the oldest pin, or zero. Any thread may ask. */
    public long oldestAgeNanos(long now) {
        return views.pins().stream()
                .mapToLong(pin -> now - pin.createdNanos)
                .max()
                .orElse(0);
    }
}
