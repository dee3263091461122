package io.gangway.engine.page;

import io.gangway.io.BufferBudget;
import io.gangway.io.DirectBuffer;
import java.io.Closeable;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The direct memory through which pages are written: a small buffer that is always there, and a larger one while the
 * budget has room. One thread at a time.
 */
final class OutputBuffers implements Closeable {
    private final BufferBudget budget;
    private final int wantedBytes;
    private @Nullable DirectBuffer small;
    private @Nullable DirectBuffer large;

    OutputBuffers(BufferBudget budget, int wantedBytes) {
        this.budget = budget;
        this.wantedBytes = wantedBytes;
    }

    /** Allocates the small buffer, so that a checkpoint never lacks one. */
    ByteBuffer small() {
        if (small == null) {
            small = new DirectBuffer(Math.min(wantedBytes, BufferBudget.SMALL_BYTES));
        }
        return small.bytes();
    }

    /** Returns the largest buffer that can be had, until {@link #spare}. */
    ByteBuffer largest() {
        int size = (int) Math.min(wantedBytes, budget.largestBytes());
        if (large == null && size > BufferBudget.SMALL_BYTES) {
            large = budget.tryAllocate(size);
        }
        return large == null ? small() : large.bytes();
    }

    /** Gives the larger buffer back if others need the room. */
    void spare() {
        if (large != null && budget.isTight()) {
            large.close();
            large = null;
        }
    }

    @Override
    public void close() {
        Stream.of(small, large).filter(Objects::nonNull).forEach(DirectBuffer::close);
    }
}
