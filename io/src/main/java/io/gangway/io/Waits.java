package io.gangway.io;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;

/** Counts and times the waits of one store or log. Thread-safe. */
public final class Waits {
    private final Map<WaitEvent, Totals> totals = new EnumMap<>(WaitEvent.class);

    private record Totals(LongAdder begun, LongAdder ended, LongAdder nanos) {}

    public Waits() {
        for (WaitEvent event : WaitEvent.values()) {
            totals.put(event, new Totals(new LongAdder(), new LongAdder(), new LongAdder()));
        }
    }

    /** Starts a wait, and returns the time to give to {@link #end}. */
    public long begin(WaitEvent event) {
        of(event).begun.increment();
        return System.nanoTime();
    }

    public void end(WaitEvent event, long began) {
        Totals total = of(event);
        total.nanos.add(System.nanoTime() - began);
        total.ended.increment();
    }

    /** Takes a lock that is held only briefly, and counts a wait if it has to park. */
    public void lock(ReentrantLock lock, WaitEvent event) {
        // Parking costs far more than the holder is likely to need.
        for (int spins = 0; spins < 64; spins++) {
            if ((spins == 0 || !lock.isLocked()) && lock.tryLock()) {
                return;
            }
            Thread.onSpinWait();
        }
        long began = begin(event);
        lock.lock();
        end(event, began);
    }

    /** Returns how many waits have ended. */
    public long count(WaitEvent event) {
        return of(event).ended.sum();
    }

    /** Returns the total time of the waits that have ended. */
    public long nanos(WaitEvent event) {
        return of(event).nanos.sum();
    }

    /** Returns how many threads are waiting now. */
    public long waiting(WaitEvent event) {
        long ended = count(event);
        return of(event).begun.sum() - ended;
    }

    private Totals of(WaitEvent event) {
        return Objects.requireNonNull(totals.get(event));
    }
}
