package io.gangway.io;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Supplier;

/**
 * Lets {@link #shut} wait for the threads that are inside, before what they use is freed. Thread-safe.
 *
 * <p>Counts are striped by thread, so passing costs no shared cache line.
 */
public final class Gate {
    /** What {@link #tryEnter} returns in place of a stripe. */
    public static final int SHUT = -1;

    private static final int STRIPES = 32;
    private static final int SPACING = 32;

    private final AtomicIntegerArray inside = new AtomicIntegerArray((STRIPES + 1) * SPACING);
    private volatile boolean shut;
    private volatile Supplier<RuntimeException> refusal = Gate::closed;

    /** Returns the stripe to give to {@link #leave}, or throws {@link IllegalStateException} if the gate is shut. */
    public int enter() {
        int stripe = tryEnter();
        if (stripe == SHUT) {
            throw refusal();
        }
        return stripe;
    }

    /** As {@link #enter}, but returns {@link #SHUT} if the gate is. */
    @SuppressWarnings("deprecation") // Thread.threadId needs Java 19
    public int tryEnter() {
        int stripe = (1 + (int) (Thread.currentThread().getId() & (STRIPES - 1))) * SPACING;
        inside.getAndIncrement(stripe);
        if (shut) {
            leave(stripe);
            return SHUT;
        }
        return stripe;
    }

    public void leave(int stripe) {
        inside.getAndDecrement(stripe);
    }

    /** Throws {@link IllegalStateException} if the gate is shut. */
    public void checkOpen() {
        if (shut) {
            throw refusal();
        }
    }

    /** Returns the exception for any use of a closed store. */
    public static IllegalStateException closed() {
        return new IllegalStateException("The store is closed; open it again to use it");
    }

    /** Returns the exception for those who are turned away. */
    public RuntimeException refusal() {
        return refusal.get();
    }

    /** Sets the exception for threads that are turned away, in place of the one that says the store is closed. */
    public void refuseWith(Supplier<RuntimeException> reason) {
        refusal = reason;
    }

    /** Turns new threads away, and waits until the last one has left. */
    public void shut() {
        shut = true;
        for (int i = 0; i < inside.length(); i += SPACING) {
            while (inside.get(i) != 0) {
                Threads.park(100_000);
            }
        }
    }
}
