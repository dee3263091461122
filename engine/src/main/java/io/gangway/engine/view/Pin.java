package io.gangway.engine.view;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.Moment;
import io.gangway.engine.common.Overlay;
import io.gangway.engine.common.Source;
import io.gangway.io.Gate;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A view as of one LSN, whose layers and pages are kept until the pin ends. Thread-safe.
 *
 * <p>It may be ended under a reader, and its pages reused. So every read checks afterwards that the pin still holds,
 * and otherwise discards what it found, errors too.
 */
public final class Pin implements Reads, AutoCloseable {
    /** What a pin is for. */
    public enum Use {
        SNAPSHOT,
        /** Also keeps every later buffer, for finding conflicts. */
        TRANSACTION,
        /** The store's own reads, such as a backup, a verification or a single get. These never expire. */
        MAINTENANCE
    }

    /** A view, the LSN as of which it is read, and the time by which its deadlines are judged. */
    public record State(View view, long lsn, long micros) implements Moment {
        @Override
        public boolean isPast(long deadline) {
            return deadline <= micros;
        }
    }

    /** About how many keys a range has, and how many bytes they and their values take. */
    public record Size(long keys, long bytes) {}

    private final Use use;
    private final long createdNanos;

    private final Views views;
    private final Gate gate;

    /** An identity hash would cost each pin a call into the JVM. */
    private final int hash = ThreadLocalRandom.current().nextInt();

    private volatile @Nullable State state;
    private volatile Supplier<RuntimeException> ending = () -> new IllegalStateException("The snapshot is closed");
    private volatile @Nullable Object holder;

    /** Nothing waits under this monitor. */
    @GuardedBy("this")
    private @Nullable ScanList scans;

    /** The watch on the user's handle. The pin holds it, since a weak reference is queued only while reachable. */
    @GuardedBy("this")
    private Leaks.@Nullable Watch<Object> watch;

    Pin(Views views, Gate gate, Use use, State state, long createdNanos) {
        this.views = views;
        this.gate = gate;
        this.use = use;
        this.state = state;
        this.createdNanos = createdNanos;
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return Layer.valueOf(find(key, state()));
    }

    @Override
    public long deadline(byte[] key) {
        DeadlineProbe probe = new DeadlineProbe();
        if (views.hasDeadlines()) {
            find(key, probe);
        }
        return probe.unlessPast(state());
    }

    public boolean isExpired(byte[] key) {
        return find(key, state()) == Layer.EXPIRED;
    }

    public Size estimate(KeyRange range) {
        State pinned = state();
        int stripe = gate.enter();
        try {
            return Tally.of(pinned, range);
        } finally {
            gate.leave(stripe);
            check();
        }
    }

    /** As {@link Layer#get}, by a moment other than the pin's own. */
    public byte @Nullable [] find(byte[] key, Moment moment) {
        State pinned = state();
        int stripe = gate.enter();
        try {
            return pinned.view.get(key, pinned.lsn, moment);
        } finally {
            gate.leave(stripe);
            check();
        }
    }

    @Override
    public Scan scan(KeyRange range, Direction direction) {
        return new Scan(this, false, range, direction, () -> source(range, direction));
    }

    /** Returns the entries of a range, not yet positioned. */
    public Source source(KeyRange range, Direction direction) {
        State pinned = state();
        Source stored = stored(pinned, range, direction);
        return views.hasDeadlines() ? new Unexpired(stored, pinned) : stored;
    }

    /** As {@link #scan}, with the keys that have expired and are not yet removed. */
    public Scan scanStored(KeyRange range) {
        return new Scan(this, false, range, Direction.FORWARD, () -> storedSource(range));
    }

    /** As {@link #source}, forwards, with the keys that have expired and are not yet removed. */
    public Source storedSource(KeyRange range) {
        return stored(state(), range, Direction.FORWARD);
    }

    private Source stored(State pinned, KeyRange range, Direction direction) {
        long lsn = pinned.lsn;
        Source source = pinned.view.scan(range, direction, lsn, gate);
        // A tree holds no deletes.
        return source instanceof Overlay overlay ? views.live(overlay, direction, lsn) : source;
    }

    public Use use() {
        return use;
    }

    public long lsn() {
        return state().lsn;
    }

    public View view() {
        return state().view;
    }

    /** Throws if the pin has ended. */
    public void check() {
        state();
    }

    void checkStoreOpen() {
        gate.checkOpen();
    }

    public State state() {
        State pinned = state;
        if (pinned == null) {
            throw ending.get();
        }
        return pinned;
    }

    public @Nullable State stateIfOpen() {
        return state;
    }

    synchronized void moveTo(State newer) {
        if (state != null) {
            state = newer;
        }
    }

    /**
     * Has each open scan read its current value. Call it before the pin may move, which lets go of the value's pages.
     */
    public void holdValues() {
        scans().forEach(Scan::holdValue);
    }

    private synchronized List<Scan> scans() {
        return scans == null ? List.of() : scans.scans();
    }

    /** Says whether an open scan's range has a key of a footprint. */
    public boolean isScanning(Footprint footprint) {
        return scans().stream().anyMatch(scan -> footprint.firstIn(scan.range()) != null);
    }

    synchronized ScanList.Link attach(Scan scan, boolean ownsPin) {
        check();
        if (scans == null) {
            scans = new ScanList();
        }
        ScanList.Link link = new ScanList.Link(scan, this, ownsPin, views.leaks());
        scans.add(link);
        return link;
    }

    /** Forgets a scan, and says whether it was still open. */
    synchronized boolean detach(ScanList.Link link) {
        return scans != null && scans.remove(link);
    }

    /**
     * Has an action run if the user's handle on this pin becomes unreachable first. The action must not refer to the
     * handle, and says whether that was really forgotten.
     */
    public synchronized void watch(Object handle, BooleanSupplier action) {
        watch = new Leaks.Watch<>(handle, views.leaks().queueFor(use)) {
            @Override
            boolean reclaim() {
                return state != null && action.getAsBoolean();
            }
        };
    }

    public long ageNanos(long nowNanos) {
        return nowNanos - createdNanos;
    }

    /** Returns the transaction that reads through this pin, or null. Whoever expires the pin must end that too. */
    public @Nullable Object holder() {
        return holder;
    }

    public void setHolder(Object transaction) {
        holder = transaction;
    }

    /** Ends the pin, if it has not ended; later use throws the reason. */
    public synchronized void end(Supplier<RuntimeException> reason) {
        if (state != null) {
            ending = reason;
            state = null;
            if (scans != null) {
                scans.dropAll();
                scans = null;
            }
            if (watch != null) {
                watch.clear();
            }
            views.forget(this);
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public void close() {
        end(ending);
    }
}
