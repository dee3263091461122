package io.gangway.engine.metrics;

import io.gangway.engine.spi.Monitor;
import io.gangway.io.Environment;
import io.gangway.io.Resources;
import io.gangway.io.Text;
import io.gangway.wal.metrics.Flight;
import io.gangway.wal.metrics.Meters;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** All that an open store has registered elsewhere. Closing it leaves nothing that refers to the store. */
public final class Monitoring implements Closeable {
    private final Resources registered = new Resources();

    private Monitoring() {}

    /** Starts monitoring. A simulated store stays out of JMX, since many share one directory's name. */
    public static Monitoring start(Monitor monitor, Environment environment) {
        Monitoring monitoring = new Monitoring();
        try {
            record(monitor);
            Latencies latencies = monitoring.registerMeters(monitor);
            if (environment.threaded()) {
                monitoring.registerBean(new StoreBean(monitor, latencies));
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

    private void registerBean(StoreBean bean) {
        try {
            MBeanServer server = ManagementFactory.getPlatformMBeanServer();
            ObjectName name = new ObjectName("io.gangway:type=Store,store=" + ObjectName.quote(bean.getDirectory()));
            server.registerMBean(bean, name);
            registered.add(() -> unregister(server, name));
        } catch (JMException | SecurityException e) {
            // The data matters more than the view of it.
            System.getLogger(Monitoring.class.getName())
                    .log(Level.WARNING, "{0} has no MXBean: {1}", Text.quote(bean.getDirectory()), Text.quote(e));
        }
    }

    private static void unregister(MBeanServer server, ObjectName name) throws IOException {
        try {
            server.unregisterMBean(name);
        } catch (JMException e) {
            throw new IOException("The MXBean could not be removed", e);
        }
    }

    static Duration oldestPrepared(Monitor monitor) {
        Instant now = Instant.now();
        return monitor.preparedTimes().stream()
                .filter(now::isAfter)
                .min(Comparator.naturalOrder())
                .map(oldest -> Duration.between(oldest, now))
                .orElse(Duration.ZERO);
    }

    @Override
    public void close() throws IOException {
        registered.close();
    }
}
