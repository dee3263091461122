package io.gangway.engine.view;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Overlay;
import io.gangway.engine.common.Source;
import io.gangway.io.Gate;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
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
        /** Backup and verify, which never expire. */
        MAINTENANCE
    }

    /** A view, and the LSN as of which it is read. */
    public record State(View view, long lsn) {}

    private final Use use;
    final long createdNanos;

    private final Views views;
    private final Gate gate;

    /** An identity hash would cost each pin a call into the JVM. */
    private final int hash = ThreadLocalRandom.current().nextInt();

    private volatile @Nullable State state;
    private volatile Supplier<RuntimeException> ending = () -> new IllegalStateException("The snapshot is closed");
    private volatile @Nullable Object holder;

    /** Nothing waits under this monitor. */
    @GuardedBy("this")
    private @Nullable List<Scan> scans;

    Pin(Views views, Gate gate, Use use, State state, long createdNanos) {
        this.views = views;
        this.gate = gate;
        this.use = use;
        this.state = state;
        this.createdNanos = createdNanos;
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        State pinned = state();
        int stripe = gate.enter();
        try {
            return pinned.view.get(key, pinned.lsn);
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

    private State state() {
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
        return scans == null ? List.of() : List.copyOf(scans);
    }

    synchronized void attach(Scan scan) {
        check();
        if (scans == null) {
            scans = new ArrayList<>(2);
        }
        scans.add(scan);
    }

    synchronized void detach(Scan scan) {
        // The newest is the likeliest to end first.
        int index = scans == null ? -1 : scans.lastIndexOf(scan);
        if (scans != null && index >= 0) {
            scans.remove(index);
        }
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
                scans.forEach(Scan::dropSource);
                scans = null;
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
