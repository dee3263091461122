package io.gangway.engine.buffer;

import io.gangway.engine.common.HeapCost;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * An array that is allocated shortly before the write buffer needs it, and outside the commit lock. Clearing
 * megabytes of memory that the process has never touched takes milliseconds, for which every commit would wait.
 *
 * <p>The buffer's writer asks and takes, and any thread may provide. An array is handed out at most once.
 */
final class Spare<A> {

    /** One array that was asked for. If it comes too late, it is garbage together with its order. */
    private final class Order {
        final int length;
        final AtomicBoolean claimed = new AtomicBoolean();
        volatile @Nullable A array;

        Order(int length) {
            this.length = length;
        }
    }

    private final IntFunction<A> allocator;
    private final int elementBytes;
    private volatile @Nullable Order order;

    Spare(IntFunction<A> allocator, int elementBytes) {
        this.allocator = allocator;
        this.elementBytes = elementBytes;
    }

    /** Asks for an array, unless one was asked for since the last {@link #take}. */
    void ask(int length) {
        if (order == null) {
            order = new Order(length);
        }
    }

    /** Allocates the array that was asked for, unless another thread does. */
    void provide() {
        Order open = order;
        if (open != null && !open.claimed.get() && open.claimed.compareAndSet(false, true)) {
            open.array = allocator.apply(open.length);
        }
    }

    /** Returns an array of zeros, which is a new one unless the spare is ready and has that length. */
    A take(int length) {
        Order last = order;
        order = null;
        A spare = last != null && last.length == length ? last.array : null;
        return spare != null ? spare : allocator.apply(length);
    }

    /** Returns the memory of the array that was asked for. */
    long heapBytes() {
        Order open = order;
        return open == null ? 0 : HeapCost.ofArray((long) open.length * elementBytes);
    }
}
