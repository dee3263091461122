package io.gangway.engine.metrics;

import io.gangway.engine.spi.Monitor;
import io.gangway.wal.core.FlushTimes;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Sums the times of commits and flushes, and passes each on to its meter. Thread-safe. */
final class Latencies {
    private final Monitor monitor;
    private final LongAdder commitNanos = new LongAdder();
    private final LongAdder flushNanos = new LongAdder();
    private final LongConsumer onCommit;

    Latencies(Monitor monitor, @Nullable LongConsumer commitMeter, FlushTimes.Listener flushMeter) {
        this.monitor = monitor;
        LongConsumer sum = commitNanos::add;
        onCommit = commitMeter == null ? sum : sum.andThen(commitMeter);
        if (commitMeter != null) {
            monitor.onCommit(onCommit);
        }
        monitor.onFlush((nanos, records) -> {
            flushNanos.add(nanos);
            flushMeter.flushed(nanos, records);
        });
    }

    /**
     * Returns the total time of commits. Without a meter, timing starts at the first call, so that commits do not read
     * the clock for nothing.
     */
    long commitNanos() {
        monitor.onCommit(onCommit);
        return commitNanos.sum();
    }

    long flushNanos() {
        return flushNanos.sum();
    }
}
