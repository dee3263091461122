package io.gangway.engine;

import io.gangway.checkpoint.core.BackPressure;
import io.gangway.checkpoint.core.Checkpointer;
import io.gangway.checkpoint.core.Job;
import io.gangway.checkpoint.policy.Cause;
import io.gangway.engine.archive.Archive;
import io.gangway.engine.archive.Archived;
import io.gangway.engine.archive.Archiver;
import io.gangway.engine.archive.Pairing;
import io.gangway.engine.commit.Admission;
import io.gangway.engine.commit.AsyncLoad;
import io.gangway.engine.commit.BlockedCommits;
import io.gangway.engine.commit.Cluster;
import io.gangway.engine.commit.Committer;
import io.gangway.engine.commit.Conflicts;
import io.gangway.engine.commit.LockWaits;
import io.gangway.engine.common.Errors;
import io.gangway.engine.common.Settings;
import io.gangway.engine.expiry.Remover;
import io.gangway.engine.memory.Account;
import io.gangway.engine.memory.HeapBudget;
import io.gangway.engine.merge.Compaction;
import io.gangway.engine.merge.LogRetention;
import io.gangway.engine.merge.MergeJob;
import io.gangway.engine.merge.RootPublisher;
import io.gangway.engine.merge.WriterLoad;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.spi.Monitor;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.tree.Tree;
import io.gangway.engine.tree.TreeMerger;
import io.gangway.engine.tx.Expiry;
import io.gangway.engine.tx.PreparedTransactions;
import io.gangway.engine.tx.RetryLoop;
import io.gangway.engine.tx.Sequences;
import io.gangway.engine.tx.Tables;
import io.gangway.engine.tx.Transactions;
import io.gangway.io.Callbacks;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.io.Failure;
import io.gangway.io.Gate;
import io.gangway.io.Home;
import io.gangway.io.Resources;
import io.gangway.io.ThreadPool;
import io.gangway.io.Waits;
import io.gangway.wal.core.Log;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An open store, by stored key. It assembles the parts, and takes them apart again. Thread-safe.
 *
 * <p>Whatever touches direct memory or files passes the {@link Gate}, so {@link #close} can wait for it.
 */
public final class Engine implements Closeable {
    /** Work on the store's files. */
    public interface Work {
        void run() throws IOException;
    }

    /** Takes a directory that holds a store, for one user, until the result is closed. */
    public interface Claim {
        Home lock(Settings settings) throws IOException;
    }

    private final Settings settings;
    private final Waits waits = new Waits();
    private final Gate gate = new Gate();
    private final Failure failure;
    private final Callbacks callbacks;
    private final PageStore pages;
    private final Log log;
    private final StoreState state;
    private final Expiry expiry;
    private final RootPublisher roots;
    private final Archive archive;
    private final LogRetention retention;
    private final Checkpointer checkpointer;
    private final Compaction compaction;
    private final Committer committer;
    private final BlockedCommits blockedCommits;
    private final Conflicts conflicts;
    private final Transactions transactions;
    private final RetryLoop retryLoop;
    private final PreparedTransactions prepared;
    private final Tables tables;
    private final Sequences sequences;
    private final Remover remover;
    private final Housekeeper housekeeper;
    private final Shutdown shutdown;
    private final LongAdder maintainedBytes = new LongAdder();

    /** Opens the files, and connects the parts from the bottom up. It changes nothing on disk, and starts no thread. */
    private Engine(
            Settings given, Home home, boolean keepsHouse, @Nullable Function<Engine, Cluster> joining, Resources owned)
            throws IOException {
        Settings settings = given.in(home);

        Environment environment = settings.environment();
        Path directory = settings.directory();
        this.settings = settings;
        failure = home.failure();
        callbacks = new Callbacks(environment);
        pages = owned.add(PageStore.open(settings, directory.resolve(StoreDirectory.ROOT), waits));
        StoreDirectory.checkRole(settings, pages.identity(), joining != null);
        log = owned.add(Log.recover(StoreDirectory.logSettings(settings, directory, waits), failure, callbacks));

        Account account = owned.add(HeapBudget.open(settings));
        Tree tree = Tree.of(pages.reader(), pages.current().manifest());
        state = new StoreState(
                tree, pages.current(), log::durableLsn, account, gate, settings.clock(), waits, callbacks);
        if (joining != null) {
            state.marks().replicate();
        }
        expiry = new Expiry(state, settings.clock(), settings.sizes().youngNanos());

        ThreadPool readers = owned.add(new ThreadPool(environment, "read-ahead", TreeMerger.READERS));
        roots = new RootPublisher(pages, state, expiry, failure, readers, settings);
        archive = owned.add(
                given.archive() == null
                        ? Archive.NONE
                        : new Archiver(new Archived(
                                given, directory.resolve(StoreDirectory.ROOT), log, pages, state.catalog()::entries)));
        retention = new LogRetention(settings, log, pages, archive);
        Job job = new MergeJob(settings, state, log, roots, retention);
        checkpointer =
                owned.add(new Checkpointer(settings.forCheckpoints(), job, new WriterLoad(state, log), failure, waits));
        compaction =
                new Compaction(checkpointer, roots, pages, retention, environment, () -> maintained(Disk.BLOCK_BYTES));
        BackPressure backPressure = new BackPressure(checkpointer, failure, environment, waits);

        Admission admission = new Admission(gate, log, backPressure, account, settings.readOnly());
        conflicts = new Conflicts(state);
        Cluster cluster = joining == null ? null : joining.apply(this);
        LockWaits lockWaits = new LockWaits(state, conflicts, environment, waits, settings.lockTimeoutNanos(), cluster);
        committer = new Committer(state, log, failure, admission, conflicts, lockWaits, cluster);
        blockedCommits = new BlockedCommits(environment, committer, lockWaits, callbacks);

        transactions = new Transactions(
                state,
                admission,
                conflicts,
                lockWaits,
                committer,
                blockedCommits,
                new AsyncLoad(account, backPressure, settings.clock(), settings.lockTimeoutNanos()),
                settings.maxTransactionBytes());
        retryLoop = new RetryLoop(state, transactions, committer, lockWaits, conflicts);
        prepared = new PreparedTransactions(
                state, committer, transactions.nesting(), transactions.counters(), settings.clock());
        tables = new Tables(state, committer, transactions.nesting());
        sequences = new Sequences(state, committer, gate, settings.clock());
        remover = owned.add(new Remover(keepsHouse ? settings : settings.toRead(), state, committer, gate));
        housekeeper = owned.add(new Housekeeper(settings, home, pages, gate, state, expiry, remover));
        shutdown = new Shutdown(this, owned, gate, backPressure, expiry, roots, retention, remover, housekeeper);
        account.connect(state, checkpointer::wake, housekeeper::reclaim);
    }

    /** Opens a store, creating it if the settings say so, and recovers it. */
    public static Engine open(Settings settings) {
        return open(settings, given -> StoreDirectory.lock(given, false), true, null);
    }

    /** As {@link #open(Settings)}, for a member of a cluster. The function must not use the engine yet. */
    public static Engine openMember(Settings settings, Function<Engine, Cluster> joining) {
        return open(settings, given -> StoreDirectory.lock(given, true), true, joining);
    }

    /** Opens a store that is being filled with another's records, and so commits none of its own. */
    public static Engine openToFill(Settings settings, Claim claim) {
        return open(settings, claim, false, null);
    }

    private static Engine open(
            Settings settings, Claim claim, boolean keepsHouse, @Nullable Function<Engine, Cluster> joining) {
        Resources owned = new Resources();
        try {
            boolean isNew = !settings.disk().exists(settings.directory().resolve(StoreDirectory.ROOT));
            if (isNew) {
                Pairing.checkBeforeCreating(settings);
            }
            Home home = owned.add(claim.lock(settings));
            Engine engine = new Engine(settings, home, keepsHouse, joining, owned);
            new Recovery(
                            engine.settings,
                            engine.pages,
                            engine.log,
                            engine.state,
                            engine.roots,
                            engine.checkpointer,
                            engine.archive)
                    .run(isNew);
            engine.archive.start(engine.retention::releaseArchived);
            engine.housekeeper.start();
            return engine;
        } catch (IOException e) {
            owned.closeAfter(e);
            throw Errors.of(e);
        } catch (RuntimeException | Error e) {
            owned.closeAfter(e);
            throw e;
        }
    }

    public void checkpoint() {
        maintain("checkpoint", () -> checkpointer.run(Cause.REQUEST));
    }

    public void compact() {
        maintain("compact", () -> {
            // Keys that have expired are to be erased too.
            remover.step();
            compaction.run();
        });
    }

    /** Counts what a backup, a verification or a compaction has gone through, and ends it if the store is closing. */
    public void maintained(long bytes) {
        gate.checkOpen();
        maintainedBytes.add(bytes);
    }

    public long maintainedBytes() {
        return maintainedBytes.sum();
    }

    /** Runs work that writes to this store, and so may stop it. */
    private void maintain(String action, Work work) {
        committer.checkWritable(action);
        whileOpen(() -> {
            try {
                work.run();
            } catch (IOException e) {
                checkUsable();
                throw e;
            }
        });
    }

    /** Runs work that {@link #close} waits for. Long work should call {@link #checkOpen} now and then. */
    public void whileOpen(Work work) {
        int stripe = gate.enter();
        try {
            work.run();
        } catch (IOException e) {
            throw Errors.of(e);
        } finally {
            gate.leave(stripe);
        }
    }

    public void checkOpen() {
        gate.checkOpen();
    }

    /** Returns once every commit that has returned is visible here. Only a cluster's member has to wait for that. */
    public void catchUp() {
        Cluster cluster = committer.cluster();
        if (cluster != null) {
            cluster.catchUp();
        }
    }

    /** Throws if the store is closed, or has stopped writing. */
    public void checkUsable() {
        gate.checkOpen();
        Throwable cause = failure.cause();
        if (cause != null) {
            throw Errors.failed(cause);
        }
    }

    /** Runs the background work once, in an environment without threads. */
    public void step() {
        gate.checkOpen();
        if (!settings.readOnly()) {
            blockedCommits.step();
            log.step();
            remover.step();
            archive.step();
            checkpointer.step();
        }
    }

    public Settings settings() {
        return settings;
    }

    public PageStore pages() {
        return pages;
    }

    public Log log() {
        return log;
    }

    public Archive archive() {
        return archive;
    }

    public StoreState state() {
        return state;
    }

    public Checkpointer checkpointer() {
        return checkpointer;
    }

    public Committer committer() {
        return committer;
    }

    public BlockedCommits blockedCommits() {
        return blockedCommits;
    }

    public Conflicts conflicts() {
        return conflicts;
    }

    public Waits waits() {
        return waits;
    }

    public Failure failure() {
        return failure;
    }

    public Transactions transactions() {
        return transactions;
    }

    public RetryLoop retryLoop() {
        return retryLoop;
    }

    public PreparedTransactions prepared() {
        return prepared;
    }

    public Tables tables() {
        return tables;
    }

    public Sequences sequences() {
        return sequences;
    }

    public Monitor monitor() {
        return new EngineMonitor(
                settings, waits, failure, log, pages, state, roots, checkpointer, transactions, remover, archive);
    }

    /** Closes the store. Throws only if a commit that was visible could not be made durable. */
    @Override
    public void close() {
        close(true);
    }

    /** Closes a store that will never be opened again, without a last checkpoint. */
    public void discard() {
        close(false);
    }

    /**
     * As {@link #discard}, for a store whose place a later copy takes. Its users are given a reason. Their callbacks
     * may wait for that copy, so the callback threads keep running until {@link #close}, which must follow.
     */
    public void retire(Supplier<RuntimeException> reason) {
        gate.refuseWith(reason);
        state.watches().completeAll();
        expiry.endAll(reason);
        shutdown.run(false);
    }

    private void close(boolean cleanly) {
        try {
            shutdown.run(cleanly);
        } finally {
            // This comes last, and outside the lock, since a callback may be closing the store too.
            callbacks.close();
        }
    }
}
