package io.gangway.engine.metrics;

import io.gangway.engine.spi.Beans;
import io.gangway.engine.spi.Monitor;
import io.gangway.engine.spi.Operations;
import io.gangway.io.Environment;
import io.gangway.io.Resources;
import io.gangway.io.metrics.Flight;
import io.gangway.io.metrics.Meters;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.Closeable;
import java.io.IOException;

/**
 * All that an open store has registered elsewhere. One thread at a time. Closing it leaves nothing that refers to the
 * store.
 */
public final class Monitoring implements Closeable {
    private final Resources registered = new Resources();

    private Monitoring() {}

    /** Starts monitoring. A simulated store stays out of JMX, since many share one directory's name. */
    public static Monitoring start(Monitor monitor, Operations operations, Environment environment) {
        Monitoring monitoring = new Monitoring();
        try {
            record(monitor);
            Latencies latencies = monitoring.registerMeters(monitor);
            if (environment.threaded()) {
                Runnable unregister =
                        Beans.register(new StoreBean(monitor, latencies, operations), "Store", monitor.directory());
                monitoring.registered.add(unregister::run);
            }
            return monitoring;
        } catch (RuntimeException | Error e) {
            monitoring.registered.closeAfter(e);
            throw e;
        }
    }

    private static void record(Monitor monitor) {
        Flight.recordLongWaits(monitor.waits(), monitor.directory());
        monitor.onCheckpoint(report -> {
            if (Flight.isOn()) {
                CheckpointEvent.emit(monitor.directory().toString(), report);
            }
        });
    }

    private Latencies registerMeters(Monitor monitor) {
        MeterRegistry registry = monitor.meterRegistry();
        return registry == null
                ? new Latencies(monitor, null, (nanos, records) -> {})
                : StoreMeters.register(monitor, registered.add(new Meters(registry, monitor.directory())));
    }

    @Override
    public void close() throws IOException {
        registered.close();
    }
}
