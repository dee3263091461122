package io.gangway.wal.metrics;

import io.gangway.io.Resources;
import io.gangway.io.WaitEvent;
import io.gangway.wal.core.Log;
import io.gangway.wal.core.LogSettings;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumSet;
import org.jspecify.annotations.Nullable;

/** Monitors a log that is used without a store. */
public final class LogMonitoring {
    private LogMonitoring() {}

    /** Starts monitoring, which ends when the owner's resources are closed. */
    public static void start(Log log, LogSettings settings, @Nullable MeterRegistry registry, Resources owner) {
        Flight.recordLongWaits(settings.waits(), settings.directory());
        if (registry != null) {
            Meters meters = owner.add(new Meters(registry, settings.directory()));
            log.flushes().listen(meters.log(log::loggedBytes, log::fileBytes));
            meters.waits(settings.waits(), EnumSet.range(WaitEvent.LOG_INSERT, WaitEvent.LOG_SEGMENT));
        }
    }
}
