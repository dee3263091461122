package io.gangway.engine.expiry;

import io.gangway.CorruptionException;
import io.gangway.Durability;
import io.gangway.SnapshotExpiredException;
import io.gangway.StoreException;
import io.gangway.StoreFailedException;
import io.gangway.engine.commit.Cluster;
import io.gangway.engine.commit.Committer;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.Settings;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.tree.DueEntries;
import io.gangway.engine.view.Pin;
import io.gangway.io.Gate;
import io.gangway.io.Text;
import io.gangway.io.Worker;
import java.io.Closeable;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Removes expired keys in the background, in a pass each second. Reads hide those keys anyway, so this only frees their
 * space. Its thread starts when the store first has a deadline. Thread-safe, with one step at a time.
 *
 * <p>Nothing is stored for it but the deadlines themselves. The buffers are searched in memory, and the trees through
 * {@link DueEntries}.
 */
public final class Remover implements Closeable {
    private static final Logger LOG = System.getLogger(Remover.class.getName());
    private static final long PASS_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** The remover rests for as long as it works, to spare commits, until a key is overdue by this much. */
    private static final long RELAXED_MICROS = TimeUnit.SECONDS.toMicros(3);

    private final Settings settings;
    private final StoreState state;
    private final Committer committer;
    private final Gate gate;
    private final Worker worker;
    private final DueEntries inTrees = new DueEntries();
    private final ReentrantLock stepping = new ReentrantLock();
    private final AtomicLong removed = new AtomicLong();

    /** For each layer that no longer changes, the earliest deadline that may not have been dealt with. */
    private final Map<Layer, AtomicLong> nextDue = new WeakHashMap<>();

    private Removal removal;
    private long restedNanos;
    private long earliestPutOff = Deadline.NONE;
    private boolean warned;
    private volatile long waitingSince = Deadline.NONE;
    private volatile boolean started;

    public Remover(Settings settings, StoreState state, Committer committer, Gate gate) {
        this.settings = settings;
        this.state = state;
        this.committer = committer;
        this.gate = gate;
        this.removal = new Removal(state, committer);
        this.worker = new Worker(settings.environment(), "remover", this::step);
    }

    /** Starts the background work, if there may be any. */
    public void startIfNeeded() {
        if (!started && state.marks().hasDeadlines() && !settings.readOnly()) {
            worker.wake();
            started = true;
        }
    }

    /** One pass; returns the nanoseconds until the next. */
    public long step() {
        int stripe = state.marks().hasDeadlines() && !settings.readOnly() ? gate.tryEnter() : Gate.SHUT;
        if (stripe == Gate.SHUT) {
            return Worker.IDLE;
        }
        stepping.lock();
        try {
            if (isOwnWork()) {
                pass();
            }
            warned = false;
        } catch (SnapshotExpiredException | StoreFailedException e) {
            LOG.log(Level.DEBUG, "A pass over the expired keys was cut short", e);
        } catch (StoreException e) {
            warnOnce(e);
        } catch (IllegalStateException e) {
            // A cluster's member refuses requests before its store closes.
            if (!isClosing() && committer.cluster() == null) {
                throw e;
            }
        } finally {
            stepping.unlock();
            gate.leave(stripe);
        }
        return PASS_NANOS;
    }

    /**
     * Says whether this store removes keys itself. In a cluster only the leader does, for all members. It first passes
     * a barrier, which moves the cluster's time on even if nobody writes.
     */
    private boolean isOwnWork() {
        Cluster cluster = committer.cluster();
        if (cluster == null) {
            return true;
        }
        boolean leads = cluster.leads();
        if (leads) {
            cluster.catchUp();
        } else {
            waitingSince = Deadline.NONE;
        }
        return leads;
    }

    private boolean isClosing() {
        int stripe = gate.tryEnter();
        if (stripe != Gate.SHUT) {
            gate.leave(stripe);
        }
        return stripe == Gate.SHUT;
    }

    private void pass() {
        earliestPutOff = Deadline.NONE;
        restedNanos = settings.clock().nanos();
        Pin pin = state.views().pin(Pin.Use.SNAPSHOT);
        try {
            Pin.State now = pin.state();
            List<Layer> layers = now.view().layers();
            for (int i = 0; i < layers.size(); i++) {
                // The first layer is searched whole each time, since it may still get a key with any deadline. It does
                // not give a removed key again, because the delete goes into that same layer.
                search(
                        layers.get(i),
                        i == 0 ? notBegun() : nextDue.computeIfAbsent(layers.get(i), absent -> notBegun()),
                        now.micros());
            }
            inTrees.pass(now.view().trees(), now.micros(), this::add);
            commit();
            waitingSince = earliestPutOff;
        } catch (CorruptionException e) {
            // If the pin has expired, the page was merely reused.
            pin.check();
            throw e;
        } finally {
            pin.close();
        }
    }

    private static AtomicLong notBegun() {
        return new AtomicLong(Long.MIN_VALUE);
    }

    private void search(Layer layer, AtomicLong dueFrom, long through) {
        long from = dueFrom.getAndSet(through + 1);
        Runnable findAgain = () -> dueFrom.set(from);
        layer.forEachDeadline(through, (key, deadline) -> {
            if (deadline >= from) {
                add(key, deadline, findAgain);
            }
        });
    }

    private void add(byte[] key, long deadline, Runnable findAgain) {
        removal.add(key, deadline, findAgain);
        if (removal.isFull()) {
            try {
                commit();
            } catch (RuntimeException | Error e) {
                // The pass ends within this key's leaf or layer, whose other keys the next pass must still find.
                findAgain.run();
                throw e;
            }
            rest();
        }
    }

    private void commit() {
        Removal full = removal;
        removal = new Removal(state, committer);
        waitingSince = Math.min(waitingSince, full.earliestDeadline());
        try {
            removed.addAndGet(full.commit());
        } finally {
            full.putOffRest();
            earliestPutOff = Math.min(earliestPutOff, full.earliestDeadline());
        }
    }

    private void rest() {
        if (settings.environment().threaded() && backlogMicros() < RELAXED_MICROS) {
            settings.clock().sleep(Math.min(PASS_NANOS / 10, settings.clock().nanos() - restedNanos));
        }
        restedNanos = settings.clock().nanos();
    }

    private void warnOnce(StoreException failure) {
        if (!warned) {
            warned = true;
            LOG.log(
                    Level.WARNING,
                    "Expired keys of {0} cannot be removed now, and stay hidden: {1}",
                    Text.quote(settings.name()),
                    Text.quote(failure));
        }
    }

    /**
     * Logs the time, in a record without writes, so that what has expired stays so even if the clock is set back while
     * the store is closed.
     */
    public void recordTime() {
        try {
            if (state.marks().hasDeadlines() && !settings.readOnly() && committer.cluster() == null) {
                committer.commit(StoreRecord.decode(Keys.EMPTY), Durability.SYNC);
            }
        } catch (StoreException e) {
            LOG.log(Level.DEBUG, "The time will resume from the last commit's, as it does after a crash", e);
        }
    }

    /** Returns how many keys it has removed since the store was opened. */
    public long removed() {
        return removed.get();
    }

    /** Returns how long ago the most overdue key expired, of those that it has found and not yet removed. */
    public Duration backlog() {
        return Duration.of(backlogMicros(), ChronoUnit.MICROS);
    }

    private long backlogMicros() {
        long since = waitingSince;
        return since == Deadline.NONE ? 0 : Math.max(0, state.marks().nowMicros() - Math.max(0, since));
    }

    /** Waits for the pass under way, which ends soon once the gate is shut. */
    @Override
    public void close() {
        worker.close();
    }
}
