package io.gangway.engine.view;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.Moment;
import io.gangway.engine.common.Overlay;
import io.gangway.engine.common.Source;
import io.gangway.io.Clock;
import io.gangway.io.Gate;
import java.util.Collection;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The current {@link View}, and the {@link Pin}s on it and on earlier ones. Thread-safe. As {@link Reads} it gives the
 * newest visible data, and never waits for a writer.
 *
 * <p>Readers take no lock. They read the view, do their work, and then check that the view is still the current one, as
 * with hazard pointers. That rests on these invariants:
 *
 * <ol>
 * <li>Pages and layers are freed only after the view that used them was replaced, and the pins were looked at
 *     afterwards.
 * <li>A tree holds only visible commits. So an LSN that is read after the view is never older than its tree.
 * </ol>
 */
public final class Views implements Reads {
    private final Set<Pin> pins = ConcurrentHashMap.newKeySet();
    private final Leaks leaks = new Leaks();
    private final Timeline timeline;
    private final Gaps gaps;
    private final ObjLongConsumer<KeyRange> onGap;
    private final Gate gate;
    private final Clock clock;
    private final Moment now;

    /** Null after close. */
    private volatile @Nullable View current;

    /** {@code onGap} hears of each range that a scan found empty as of an LSN, and may add it to the gaps. */
    public Views(View first, Timeline timeline, Gaps gaps, ObjLongConsumer<KeyRange> onGap, Gate gate, Clock clock) {
        this.current = first;
        this.timeline = timeline;
        this.gaps = gaps;
        this.onGap = onGap;
        this.gate = gate;
        this.clock = clock;
        this.now = deadline -> deadline <= timeline.readMicros();
    }

    public View current() {
        View view = current;
        if (view == null) {
            throw gate.refusal();
        }
        return view;
    }

    /** Shows new readers another view. One thread at a time may do so. */
    public void replace(View next) {
        current = next;
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        View view = current();
        int stripe = gate.enter();
        try {
            byte[] found = view.get(key, timeline.visible(), now);
            // The time was read after the LSN, so a key that seems expired may have been renewed in between. Such a key
            // is read again below.
            if (view == current && found != Layer.EXPIRED) {
                return Layer.valueOf(found);
            }
        } catch (RuntimeException e) {
            if (view == current) {
                throw e;
            }
        } finally {
            gate.leave(stripe);
        }
        // If the view was replaced, its pages may have been reused, so neither a value nor a failure counts. The key is
        // read again under a pin, which keeps the pages.
        try (Pin pin = pin(Pin.Use.MAINTENANCE)) {
            return pin.get(key);
        }
    }

    @Override
    public long deadline(byte[] key) {
        try (Pin pin = pin(Pin.Use.MAINTENANCE)) {
            return pin.deadline(key);
        }
    }

    @Override
    public Scan scan(KeyRange range, Direction direction) {
        Pin pin = pin(Pin.Use.SNAPSHOT);
        return new Scan(pin, true, range, direction, () -> pin.source(range, direction));
    }

    /** Pins the newest state: for a transaction the applied one, and otherwise the visible one. */
    public Pin pin(Pin.Use use) {
        leaks.reclaimSome(use);
        while (true) {
            Pin.State newest = newest(use);
            Pin pin = new Pin(this, gate, use, newest, clock.nanos());
            pins.add(pin);
            // Whoever replaces the view looks at the pins afterwards, so it sees this one or this sees the new view.
            if (newest.view() == current) {
                return pin;
            }
            pin.close();
        }
    }

    /** Moves a transaction's pin to the applied state. The view must not be replaced meanwhile. */
    public void advance(Pin pin) {
        pin.moveTo(newest(Pin.Use.TRANSACTION));
    }

    /**
     * The time is read before the LSN, so that no renewal before it is missed. It is no earlier than any commit that
     * the reader sees, since that commit may have acted on a key's expiry.
     */
    private Pin.State newest(Pin.Use use) {
        long micros = timeline.readMicros();
        View view = current();
        long lsn = use == Pin.Use.TRANSACTION ? timeline.applied() : timeline.visible();
        return new Pin.State(view, lsn, Math.max(micros, timeline.timeMicros()));
    }

    boolean hasDeadlines() {
        return timeline.hasDeadlines();
    }

    public Leaks leaks() {
        return leaks;
    }

    void forget(Pin pin) {
        pins.remove(pin);
    }

    /** Returns the pins as they come and go. */
    public Collection<Pin> pins() {
        return Collections.unmodifiableSet(pins);
    }

    /** Returns the age of the oldest pin, or zero. */
    public long oldestPinAgeNanos() {
        long now = clock.nanos();
        return Math.max(
                0, pins.stream().mapToLong(pin -> pin.ageNanos(now)).max().orElse(0));
    }

    /** Hides the deletes of a scan as of an LSN. */
    Source live(Overlay source, Direction direction, long lsn) {
        return new LiveSource(source, direction, gaps, lsn, gap -> onGap.accept(gap, lsn));
    }

    /** Lets go of the view, and refuses new pins. */
    public void close() {
        current = null;
    }
}
