package io.gangway.engine.replica;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.Options;
import io.gangway.OutcomeUnknownException;
import io.gangway.ReadAccess;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.UnavailableException;
import io.gangway.engine.Engine;
import io.gangway.engine.Facade;
import io.gangway.engine.admin.Backup;
import io.gangway.engine.common.Errors;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Settings;
import io.gangway.engine.common.Sizes;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.Scan;
import io.gangway.io.Clock;
import io.gangway.io.Environment;
import io.gangway.io.Gate;
import io.gangway.io.Worker;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.lang.reflect.Constructor;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One member's copy of a cluster's store. Its {@link #store} sends commits and barriers to a {@link Sequencer}, which
 * brings every member's entries back to {@link #apply}. Thread-safe.
 */
public final class Replica implements AutoCloseable {
    private static final Logger LOG = System.getLogger(Replica.class.getName());

    private final Settings settings;
    private final Agreement agreement = new Agreement();
    private final Signature signature = new Signature(agreement);
    private final Post post;
    private final Swap swap;
    private final Member member;
    private final Applier applier;
    private final Store store;
    private final ReadAccess local;
    private final Worker timer;
    private final long timeoutNanos;
    private final ReentrantLock closing = new ReentrantLock();

    @GuardedBy("closing")
    private boolean closed;

    private Replica(Facade facade, Settings settings, long timeoutNanos, Sequencer sequencer) throws IOException {
        this.settings = settings;
        this.timeoutNanos = timeoutNanos;
        timer = new Worker(settings.environment(), "replication", this::tick);
        post = new Post(settings, timeoutNanos, sequencer, signature, signature::member, timer::wake);
        swap = new Swap(settings);
        swap.recover();
        member = new Member(settings, post, this::shutDown);
        try {
            swap.discard();
            applier = new Applier(member, signature, agreement);
        } catch (IOException | RuntimeException | Error e) {
            member.closeEngine();
            throw e;
        }
        store = facade.store(member);
        local = facade.reads(member, member.localReads());
    }

    /**
     * Opens a member's store, or creates an empty one. Nothing but {@link #close} and {@link #storedPosition} may be
     * used before {@link #connect}.
     *
     * @param timeout how long a call waits for the cluster
     */
    public static Replica open(Path directory, Options options, Duration timeout, Sequencer sequencer) {
        return open(directory, options, timeout, sequencer, Environment.SYSTEM, Sizes.DEFAULT);
    }

    static Replica open(
            Path directory,
            Options options,
            Duration timeout,
            Sequencer sequencer,
            Environment environment,
            Sizes sizes) {
        check(options);
        Facade facade = facadeFor(options);
        try {
            return new Replica(
                    facade, facade.settings(directory, environment, sizes), Clock.toNanos(timeout), sequencer);
        } catch (IOException e) {
            throw Errors.of(e);
        }
    }

    /** Throws {@link IllegalArgumentException} unless a member's store can have these options. */
    public static void check(Options options) {
        Settings settings = facadeFor(options).settings(Path.of(""), Environment.SYSTEM, Sizes.DEFAULT);
        if (settings.readOnly()) {
            throw new IllegalArgumentException("A node cannot be read-only, since it applies the others' commits");
        }
        if (settings.archive() != null) {
            throw new IllegalArgumentException("A node cannot have an archive, since a copy that it pulls from another"
                    + " starts a new history; take backups instead");
        }
    }

    /** Throws {@link StoreException} unless an entry is one that {@link #apply} can read. */
    public static void check(byte[] entry) {
        Entry.decode(entry);
    }

    /** Makes the public package's facade by reflection. Its class is not public, so that users see nothing of it. */
    private static Facade facadeFor(Options options) {
        try {
            Constructor<? extends Facade> constructor = Class.forName("io.gangway.TypedFacade")
                    .asSubclass(Facade.class)
                    .getDeclaredConstructor(Options.class);
            constructor.setAccessible(true);
            return constructor.newInstance(options);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("The engine's jar is incomplete", e);
        }
    }

    /** Says who the member is. The incarnation must be durable, and higher than at any earlier opening. */
    public void connect(UUID id, long incarnation) {
        signature.fill(id, incarnation, () -> member.engineNow().state().marks().nowMicros());
        applier.connect();
        timer.wake();
    }

    private long tick() {
        Throwable cause = failure();
        if (cause != null) {
            post.stop(() -> Errors.failed(cause), () -> Errors.failed(cause));
            return Worker.IDLE;
        }
        return post.step();
    }

    /** Runs the background work once, in an environment without threads. */
    void step() {
        tick();
    }

    public Store store() {
        return store;
    }

    /** Returns reads that pass no barrier. */
    public ReadAccess local() {
        return local;
    }

    /** Applies the next entry, unless the store has it already. If this throws, the store has stopped. */
    public void apply(long term, long index, byte[] entry) {
        try {
            applier.apply(new Position(term, index), entry);
        } catch (RuntimeException | Error e) {
            fail(e);
            throw e;
        }
    }

    /** Returns the position of the last entry that has changed the store, which a crash may take back. */
    public Position storedPosition() {
        return applier.position();
    }

    /** Returns a position that no crash takes back. */
    public Position durablePosition() {
        return applier.durable();
    }

    /** Makes all that was applied durable, and returns {@link #durablePosition}. */
    public Position sync() {
        return applier.sync();
    }

    /** Returns a snapshot for another member's {@link #replace}. Close it. */
    public InputStream export() {
        return applier.export();
    }

    /**
     * Builds a copy from another member's {@link #export}, and puts it in the store's place, unless the store has come
     * further. A failure before the copy is complete changes nothing. One thread at a time.
     */
    public Position replace(InputStream export) throws IOException {
        try {
            applier.replace(swap, swap.receive(member.engine(), Export.read(export)));
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        return sync();
    }

    /** Fills a store that has applied nothing with the data of a backup, a plain store or another cluster's member. */
    public void seed(Path source) throws IOException {
        Position copied;
        try (Engine engine = Engine.open(Settings.defaults(source, settings.environment(), settings.sizes())
                        .toRead());
                Pin pin = engine.state().views().pin(Pin.Use.MAINTENANCE);
                Scan scan = pin.scanStored(KeyRange.LOGGED)) {
            Export.Content content = Export.contentOf(engine, Backup.entriesOf(scan, bytes -> {}));
            // The books recognise a seed by an LSN above 0, so an empty seed is given LSN 1.
            HistoryPoint point = content.point().lsn() > 0 ? content.point() : new HistoryPoint(1, 0, 0);
            copied = swap.receive(member.engine(), new Export.Content(content.store(), point, content.entries()));
        }
        applier.replace(swap, copied);
    }

    /** Says whether the cluster was founded with a seed. */
    public boolean isSeeded() {
        return applier.isSeeded();
    }

    /** Says whether all of the cluster's first members have joined. Until then users' calls wait. */
    public boolean isStarted() {
        return applier.isStarted();
    }

    /**
     * Sends an entry unless one is on its way, and does not wait. If all first members have joined, the entry lets
     * commits begin. Otherwise it is a barrier.
     */
    public void nudge(boolean allHaveJoined) {
        if (!post.outbox.isBusyWithUpkeep()) {
            post.outbox.add(new Ticket(Ticket.Kind.UPKEEP, allHaveJoined ? new Request.Start().encode() : null));
            post.outbox.flush();
        }
    }

    /** Waits for a barrier, so long at most and until an interrupt, and says whether it was passed. */
    public boolean awaitBarrier(long nanos) {
        long began = settings.clock().nanos();
        Ticket ticket = null;
        while (true) {
            try {
                if (ticket == null) {
                    ticket = post.outbox.add(new Ticket(Ticket.Kind.BARRIER, null));
                    post.outbox.flush();
                }
                if (ticket.hasEnded()) {
                    return ticket.verdict() == Verdict.DONE.code();
                }
            } catch (UnavailableException e) {
                ticket = null;
            }
            if (settings.clock().nanos() - began >= nanos
                    || Thread.currentThread().isInterrupted()) {
                return false;
            }
            post.pause();
        }
    }

    /**
     * Has the batch in flight sent again: at once for a new leader, and after an error when a little time has passed.
     */
    public void resend(boolean atOnce) {
        post.outbox.resend();
        if (atOnce) {
            timer.wake();
        }
    }

    /** Stops the store. */
    public void fail(Throwable cause) {
        member.fail(cause);
        tick();
    }

    /** Returns what has stopped the store, or null. */
    public @Nullable Throwable failure() {
        return member.engineNow().failure().cause();
    }

    /** Closes the store, and with it the sequencer. */
    @Override
    public void close() {
        store.close();
    }

    private void shutDown() {
        closing.lock();
        try {
            if (!closed) {
                closed = true;
                drain();
                stop();
            }
        } finally {
            closing.unlock();
            // This comes last, and outside the lock, since a callback may be closing the store too.
            post.callbacks.close();
        }
    }

    /** Gives the commits under way their time, unless there is no leader to decide them. */
    private void drain() {
        post.outbox.refuse(Gate::closed);
        long began = settings.clock().nanos();
        while (post.outbox.isBusy()
                && post.sequencer.hasLeader()
                && settings.clock().nanos() - began < timeoutNanos) {
            post.pause();
        }
        post.stop(
                Gate::closed,
                () -> new OutcomeUnknownException(
                        "The node was closed before the cluster had decided a commit, which may still take effect"));
    }

    private void stop() {
        try {
            timer.close();
            post.sequencer.stop();
        } catch (RuntimeException e) {
            LOG.log(Level.WARNING, "The node did not leave its cluster cleanly", e);
        } finally {
            applier.close();
            member.closeEngine();
        }
    }
}
