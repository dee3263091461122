package io.gangway.engine.buffer;

import io.gangway.engine.common.HeapCost;
import java.lang.reflect.Array;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A large array that is allocated shortly before the write buffer needs it, and outside the commit lock. Clearing
 * megabytes of memory that the process has never touched takes milliseconds, for which every commit would wait.
 *
 * <p>The buffer's writer asks and takes, and any thread may provide. An array is handed out at most once.
 */
final class Spare<A> {
    /** A smaller array is allocated in less time than a flush takes. */
    private static final long MIN_BYTES = 500 << 10;

    private final IntFunction<A> allocator;
    private final int elementBytes;
    private final AtomicInteger wantedLength = new AtomicInteger();
    private final AtomicReference<@Nullable A> ready = new AtomicReference<>();
    private int askedLength;

    Spare(IntFunction<A> allocator, int elementBytes) {
        this.allocator = allocator;
        this.elementBytes = elementBytes;
    }

    /** Asks for an array, unless one was asked for since the last {@link #take}. */
    void ask(int length) {
        if (askedLength == 0 && (long) length * elementBytes >= MIN_BYTES) {
            askedLength = length;
            wantedLength.set(length);
        }
    }

    /** Allocates the array that was asked for, unless another thread does. */
    void provide() {
        int length = wantedLength.get();
        if (length != 0 && wantedLength.compareAndSet(length, 0)) {
            ready.set(allocator.apply(length));
        }
    }

    /** Returns an array of zeros, which is a new one unless the spare has that length. */
    A take(int length) {
        askedLength = 0;
        wantedLength.set(0);
        A spare = ready.getAndSet(null);
        return spare != null && Array.getLength(spare) == length ? spare : allocator.apply(length);
    }

    /** Returns the memory of the array that was asked for. */
    long heapBytes() {
        return askedLength == 0 ? 0 : HeapCost.ofArray((long) askedLength * elementBytes);
    }
}
