package io.gangway.twophase;

import io.gangway.io.Environment;
import io.gangway.io.Text;
import io.gangway.io.Worker;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.transaction.xa.Xid;

/** A store's branches while they are open to XA, with the thread that watches over them. Thread-safe. */
final class Manager implements ResourceManager {
    private static final Logger LOG = System.getLogger(ResourceManager.class.getName());
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long WARNING_INTERVAL_NANOS = TimeUnit.MINUTES.toNanos(10);

    private final Branches branches;
    private final Consumer<Manager> closer;
    private final Monitoring monitoring;
    private final Worker watcher;
    private volatile boolean closed;

    /** Only the watcher uses it. */
    private long nextWarningNanos;

    Manager(Branches branches, Environment environment, Consumer<Manager> closer) {
        this.branches = branches;
        this.closer = closer;
        this.nextWarningNanos = branches.clock().nanos() + Branches.WARN_AFTER.toNanos();
        this.monitoring = new Monitoring(this, branches);
        this.watcher = new Worker(environment, "xa-timeouts", this::watch);
    }

    void start() {
        watcher.wake();
        try {
            monitoring.register();
        } catch (RuntimeException | Error e) {
            stop();
            throw e;
        }
    }

    void stop() {
        closed = true;
        watcher.close();
        branches.abandonUnprepared(new IllegalStateException("its resource manager or its store was closed"));
        monitoring.unregister();
    }

    /** One step of background work. Returns the nanoseconds until the next. */
    long watch() {
        branches.expire();
        long nowNanos = branches.clock().nanos();
        int unrecovered = nowNanos - nextWarningNanos < 0 ? 0 : branches.unrecovered();
        if (unrecovered > 0) {
            nextWarningNanos = nowNanos + WARNING_INTERVAL_NANOS;
            warn("XA branches are in doubt (" + unrecovered + "), and no transaction manager has called recover since"
                    + " the store opened. Their keys stay locked. Check that the store is registered for recovery");
        }
        return TICK_NANOS;
    }

    private void warn(String message) {
        LOG.log(Level.WARNING, "Store " + Text.quote(branches.store().directory()) + ": " + message);
    }

    Branches branches() {
        return branches;
    }

    /** Returns the branches, or throws if this manager is closed. */
    private Branches open() {
        if (closed) {
            throw new IllegalStateException("The resource manager, or its store, is closed");
        }
        return branches;
    }

    /** Returns the branches, or throws if this manager is closed or its store is closed or has failed. */
    Branches usable() {
        open().store().checkUsable();
        return branches;
    }

    @Override
    public XaConnection connect() {
        open();
        return new Connection(new Resource(this));
    }

    @Override
    public List<InDoubtBranch> inDoubt() {
        return List.copyOf(open().inDoubt());
    }

    @Override
    public int unrecovered() {
        return open().unrecovered();
    }

    @Override
    public void forceCommit(Xid xid, String reason) {
        force(xid, true, reason);
    }

    @Override
    public void forceRollback(Xid xid, String reason) {
        force(xid, false, reason);
    }

    private void force(Xid xid, boolean commit, String reason) {
        Objects.requireNonNull(reason, "reason");
        warn(existing(xid).force(commit, reason));
    }

    void forget(Xid xid) {
        branches.store().catchUp();
        if (!existing(xid).forget(branches.store())) {
            throw new IllegalStateException("Branch " + xid + " was not forced, so there is no outcome to forget");
        }
    }

    private Branch existing(Xid xid) {
        BranchId id = BranchId.of(Objects.requireNonNull(xid, "xid"));
        Branch branch = usable().find(id);
        if (branch == null) {
            throw new IllegalArgumentException("The store has no branch " + id);
        }
        return branch;
    }

    @Override
    public void close() {
        closer.accept(this);
    }
}
