package io.gangway.wal.metrics;

import io.gangway.io.Resources;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import io.gangway.io.metrics.Flight;
import io.gangway.io.metrics.Meters;
import io.gangway.wal.core.FlushTimes;
import io.gangway.wal.core.Log;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.BaseUnits;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The names and meanings of a log's meters. */
public final class LogMonitoring {
    private LogMonitoring() {}

    /** Starts monitoring a log that has no store, which ends when the owner's resources are closed. */
    public static void start(Log log, Waits waits, Path directory, @Nullable MeterRegistry registry, Resources owner) {
        Flight.recordLongWaits(waits, directory);
        if (registry != null) {
            Meters meters = owner.add(new Meters(registry, directory));
            log.flushes().listen(register(meters, log::loggedBytes, log::fileBytes));
            meters.waits(waits, EnumSet.range(WaitEvent.LOG_INSERT, WaitEvent.LOG_SEGMENT));
        }
    }

    /** Adds the meters of a log, and returns the listener that must hear of its flushes. */
    public static FlushTimes.Listener register(Meters meters, LongSupplier loggedBytes, LongSupplier fileBytes) {
        // The log's own figure dips while a flush is under way, which would look like a restart.
        AtomicLong most = new AtomicLong();
        LongSupplier rising = () -> most.accumulateAndGet(loggedBytes.getAsLong(), Math::max);
        meters.counter("gangway.log.written", "Bytes logged, with padding", BaseUnits.BYTES, rising);
        meters.gauge("gangway.log.size", "Size of the log's segments", BaseUnits.BYTES, fileBytes::getAsLong);
        LongConsumer flushes = meters.timer("gangway.log.flushes", "Writes and syncs of the log");
        LongConsumer sizes = meters.summary("gangway.log.batch", "Records in a flush; each commit is one", "records");
        return (nanos, records) -> {
            flushes.accept(nanos);
            sizes.accept(records);
        };
    }
}
