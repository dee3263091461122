package io.gangway.engine.tx;

import io.gangway.engine.common.Errors;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Settings;
import io.gangway.engine.lock.LockTable;
import io.gangway.engine.lock.Owner;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.Views;
import io.gangway.io.DamageException;
import io.gangway.io.Environment;
import io.gangway.io.Gate;
import io.gangway.io.Waits;
import io.gangway.wal.core.Log;
import java.io.Closeable;
import java.nio.BufferUnderflowException;
import java.time.DateTimeException;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The way into this package: begins transactions, and holds the parts that they share. Thread-safe. */
public final class Transactions implements Closeable {
    final Views views;
    final LockTable locks = new LockTable();
    final CommitCounters counters = new CommitCounters();
    final long maxTransactionBytes;
    final Conflicts conflicts;
    final LockWaits lockWaits;
    final Committer committer;
    final BlockedCommits blockedCommits;
    final PreparedSet prepared;

    private final Gate gate;
    private final Catalog catalog;
    private final Updates updates = new Updates(this);

    /** Reads the tables and the prepared transactions from a recovered store. */
    public Transactions(
            Settings settings, Waits waits, Gate gate, Log log, Views views, Admission admission, Executor callbacks) {
        Environment environment = settings.environment();
        this.views = views;
        this.gate = gate;
        maxTransactionBytes = settings.maxTransactionBytes();
        conflicts = new Conflicts(key -> catalog().describe(key));
        lockWaits = new LockWaits(views, locks, conflicts, environment, waits, settings.lockTimeoutNanos());
        committer = new Committer(log, views, locks, lockWaits, admission, gate, settings.readOnly());
        blockedCommits = new BlockedCommits(environment, committer, lockWaits, callbacks);
        catalog = new Catalog(committer);
        prepared = new PreparedSet(this, environment.clock());
        try {
            catalog.load(views);
            prepared.load(log);
        } catch (IllegalArgumentException
                | IndexOutOfBoundsException
                | BufferUnderflowException
                | ArithmeticException
                | DateTimeException e) {
            throw Errors.of(
                    new DamageException(settings.directory(), 0, "a table or a prepared transaction is malformed"));
        }
    }

    /** Begins a transaction that never waits for another of its family, unless that is empty. */
    public Txn begin(boolean serializable, byte[] family) {
        return begin(new Owner(family), serializable);
    }

    Txn begin(Owner owner, boolean serializable) {
        gate.checkOpen();
        return new Txn(this, owner, views.pin(Pin.Use.TRANSACTION), serializable);
    }

    /** Begins a transaction that will not read, and so needs no snapshot. */
    public Txn beginWriteOnly() {
        return new Txn(this, new Owner(Keys.EMPTY), null, true);
    }

    /** Runs work in a serializable transaction, again after each conflict, and commits. */
    public <T extends @Nullable Object> T update(Function<Txn, T> work) {
        return updates.run(work);
    }

    /** Makes every applied commit durable. */
    public void sync() {
        gate.checkOpen();
        committer.settle(views.applied());
    }

    /** Makes deferred commits durable, also while the store closes. */
    public void syncVisible() {
        committer.settle(views.visible());
    }

    public void checkWritable(String action) {
        committer.checkWritable(action);
    }

    public Catalog catalog() {
        return catalog;
    }

    public PreparedSet prepared() {
        return prepared;
    }

    public CommitCounters counters() {
        return counters;
    }

    public long conflicts() {
        return conflicts.count();
    }

    /** Runs the background work once, in an environment without threads. */
    public void step() {
        blockedCommits.step();
    }

    /** Ends every lock wait. No commit may be able to start any more. */
    @Override
    public void close() {
        views.lock();
        try {
            locks.close();
        } finally {
            views.unlock();
            blockedCommits.close();
        }
    }
}
