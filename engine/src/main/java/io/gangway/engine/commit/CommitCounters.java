package io.gangway.engine.commit;

import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Counts users' commits that wrote something, and times them if somebody listens. Thread-safe. */
public final class CommitCounters {
    private final LongAdder commits = new LongAdder();
    private volatile @Nullable LongConsumer listener;

    /** Sets who hears of each commit's nanoseconds, in the committing thread. */
    public void listen(LongConsumer newListener) {
        listener = newListener;
    }

    /** Returns what to give to {@link #committed}. The clock is read only if somebody listens. */
    public long start() {
        return listener == null ? 0 : System.nanoTime();
    }

    public void committed(long start) {
        commits.increment();
        LongConsumer current = listener;
        if (current != null && start != 0) {
            current.accept(System.nanoTime() - start);
        }
    }

    public long commits() {
        return commits.sum();
    }
}
