package io.gangway.io.metrics;

import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.BaseUnits;
import java.io.Closeable;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The meters of one store or log, tagged with its directory and removed together. One thread at a time. */
public final class Meters implements Closeable {
    private final MeterRegistry registry;
    private final Tags tags;
    private final List<Meter> meters = new ArrayList<>();

    /** A registry holds the source of a counter only weakly. */
    private final List<LongSupplier> sources = new ArrayList<>();

    public Meters(MeterRegistry registry, Path directory) {
        this.registry = registry;
        this.tags = Tags.of("store", directory.toAbsolutePath().toString());
    }

    /** Adds the count, the time and the number waiting, for each event. */
    public void waits(Waits waits, Collection<WaitEvent> events) {
        for (WaitEvent event : events) {
            Tags named = tags.and("event", Waits.nameOf(event));
            add(FunctionTimer.builder(
                            "gangway.waits",
                            waits,
                            all -> all.count(event),
                            all -> all.nanos(event),
                            TimeUnit.NANOSECONDS)
                    .description("Waits that have ended")
                    .tags(named)
                    .register(registry));
            add(Gauge.builder("gangway.waiting", () -> waits.waiting(event))
                    .description("Threads that are waiting now")
                    .baseUnit(BaseUnits.THREADS)
                    .tags(named)
                    .register(registry));
        }
    }

    /** Adds a timer, and returns what records nanoseconds in it, from any thread. That never throws. */
    public LongConsumer timer(String name, String description) {
        Timer timer =
                add(Timer.builder(name).description(description).tags(tags).register(registry));
        return guarded(nanos -> timer.record(nanos, TimeUnit.NANOSECONDS));
    }

    /** Adds a summary, and returns what records an amount in it, from any thread. That never throws. */
    public LongConsumer summary(String name, String description, String unit) {
        DistributionSummary summary = add(DistributionSummary.builder(name)
                .description(description)
                .baseUnit(unit)
                .tags(tags)
                .register(registry));
        return guarded(summary::record);
    }

    /**
     * Wraps a meter so that it never throws. The registry is the user's code, and its exception would otherwise fail a
     * flush, or a commit that is already durable.
     */
    private static LongConsumer guarded(LongConsumer meter) {
        AtomicBoolean warned = new AtomicBoolean();
        return value -> {
            try {
                meter.accept(value);
            } catch (RuntimeException e) {
                if (!warned.getAndSet(true)) {
                    System.getLogger(Meters.class.getName()).log(Level.WARNING, "A meter fails to record", e);
                }
            }
        };
    }

    public void counter(
            String name, String description, @Nullable String unit, LongSupplier count, String... moreTags) {
        sources.add(count);
        add(FunctionCounter.builder(name, count, source -> (double) source.getAsLong())
                .description(description)
                .baseUnit(unit)
                .tags(tags.and(moreTags))
                .register(registry));
    }

    public void gauge(String name, String description, @Nullable String unit, Supplier<Number> value) {
        add(Gauge.builder(name, value)
                .description(description)
                .baseUnit(unit)
                .tags(tags)
                .register(registry));
    }

    /** Adds a time gauge, which is NaN while the age is null. */
    public void age(String name, String description, Supplier<@Nullable Duration> age) {
        Supplier<Number> millis = () -> {
            Duration now = age.get();
            return now == null ? Double.NaN : (double) now.toMillis();
        };
        add(TimeGauge.builder(name, millis, TimeUnit.MILLISECONDS)
                .description(description)
                .tags(tags)
                .register(registry));
    }

    private <M extends Meter> M add(M meter) {
        meters.add(meter);
        return meter;
    }

    @Override
    public void close() {
        meters.forEach(registry::remove);
        meters.clear();
        sources.clear();
    }
}
