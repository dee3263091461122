package io.gangway.io;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ObjLongConsumer;

/** Counts and times the waits of one store or log. Thread-safe. */
public final class Waits {
    private static final int SPINS = 96;
    private static final int YIELDS = 24;
    private static final long LONG_WAIT_NANOS = 20_000_000;

    private final Map<WaitEvent, Totals> totals = new EnumMap<>(WaitEvent.class);
    private volatile ObjLongConsumer<WaitEvent> longWaits = (event, nanos) -> {};

    private record Totals(LongAdder begun, LongAdder ended, LongAdder nanos) {}

    public Waits() {
        for (WaitEvent event : WaitEvent.values()) {
            totals.put(event, new Totals(new LongAdder(), new LongAdder(), new LongAdder()));
        }
    }

    /** Returns the name under which operators see an event. */
    public static String nameOf(WaitEvent event) {
        return event.name().toLowerCase(Locale.ROOT);
    }

    /** Sets who hears of each wait of 20 ms or more, in the thread that waited. It must be quick, and not throw. */
    public void onLongWait(ObjLongConsumer<WaitEvent> listener) {
        longWaits = listener;
    }

    /** Starts a wait, and returns the time to give to {@link #end}. */
    public long begin(WaitEvent event) {
        of(event).begun.increment();
        return System.nanoTime();
    }

    public void end(WaitEvent event, long began) {
        Totals total = of(event);
        long nanos = System.nanoTime() - began;
        total.nanos.add(nanos);
        total.ended.increment();
        if (nanos >= LONG_WAIT_NANOS) {
            longWaits.accept(event, nanos);
        }
    }

    /** Takes a lock that is held only briefly, and counts a wait if it has to park. */
    public void lock(ReentrantLock lock, WaitEvent event) {
        if (!spinFor(lock)) {
            long began = begin(event);
            lock.lock();
            end(event, began);
        }
    }

    /**
     * Tries for a lock without parking, and says whether it was taken.
     *
     * <p>A holder that is running lets go within the spins. One that was preempted needs this CPU, and parking behind
     * it would start a convoy, in which every thread pays for a wake-up.
     */
    @SuppressWarnings("ThreadPriorityCheck") // yielding is only a hint here
    public static boolean spinFor(ReentrantLock lock) {
        for (int spins = 0; spins < SPINS + YIELDS; spins++) {
            if ((spins == 0 || !lock.isLocked()) && lock.tryLock()) {
                return true;
            }
            if (spins < SPINS) {
                Thread.onSpinWait();
            } else {
                Thread.yield();
            }
        }
        return false;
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
