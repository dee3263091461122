package io.gangway.engine;

import io.gangway.StoreException;
import io.gangway.checkpoint.policy.Cause;
import io.gangway.engine.checkpoint.BackPressure;
import io.gangway.engine.checkpoint.Checkpointer;
import io.gangway.engine.checkpoint.Compaction;
import io.gangway.engine.checkpoint.StoreCopy;
import io.gangway.engine.common.Errors;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Settings;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.spi.Monitor;
import io.gangway.engine.tx.Transactions;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.Retention;
import io.gangway.engine.view.Views;
import io.gangway.io.Callbacks;
import io.gangway.io.Gate;
import io.gangway.io.NoSpaceException;
import io.gangway.io.Resources;
import io.gangway.io.Text;
import io.gangway.io.Waits;
import io.gangway.wal.core.Log;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.concurrent.locks.ReentrantLock;

/**
 * An open store, by stored key. It assembles the parts, and takes them apart again. Thread-safe.
 *
 * <p>Whatever touches direct memory or files passes the {@link Gate}, so {@link #close} can wait for it.
 */
public final class Engine implements Closeable {
    private static final Logger LOG = System.getLogger(Engine.class.getName());

    private final Settings settings;
    private final Waits waits = new Waits();
    private final Gate gate = new Gate();
    private final Resources resources;
    private final Callbacks callbacks;
    private final PageStore pages;
    private final Log log;
    private final Views views;
    private final Retention retention;
    private final Checkpointer checkpointer;
    private final BackPressure backPressure;
    private final Transactions transactions;
    private final ReentrantLock closing = new ReentrantLock();
    private boolean closed;

    private interface Maintenance {
        void run() throws IOException;
    }

    private Engine(Settings settings, Resources owned) throws IOException {
        this.settings = settings;
        this.resources = owned;
        Path directory = settings.directory();
        callbacks = new Callbacks(settings.environment());
        owned.add(StoreDirectory.lock(settings));
        Path root = directory.resolve(StoreDirectory.ROOT);
        pages = owned.add(PageStore.open(settings, root, waits));
        log = owned.add(Log.recover(StoreDirectory.logSettings(settings, directory, waits), callbacks));
        views = new Views(pages, log::durableLsn, gate, settings.clock(), waits);
        retention = new Retention(views, settings.sizes().retainedBytes());
        checkpointer = owned.add(new Checkpointer(settings, waits, log, pages, views, retention));
        backPressure = new BackPressure(checkpointer, log.failure(), settings.environment(), waits);

        Recovery recovery = new Recovery(settings, pages, log, views, checkpointer);
        recovery.replay();
        transactions = new Transactions(settings, waits, gate, log, views, backPressure, callbacks);
        recovery.startWriting();
        if (!settings.readOnly()) {
            checkpointer.start();
        }
    }

    public static Engine open(Settings settings) {
        Resources owned = new Resources();
        try {
            return new Engine(settings, owned);
        } catch (IOException e) {
            owned.closeAfter(e);
            throw Errors.of(e);
        } catch (RuntimeException | Error e) {
            owned.closeAfter(e);
            throw e;
        }
    }

    public void checkpoint() {
        transactions.checkWritable("checkpoint");
        maintain(() -> checkpointer.run(Cause.REQUEST));
    }

    public void compact() {
        transactions.checkWritable("compact");
        maintain(() -> Compaction.run(checkpointer, pages, gate::checkOpen));
    }

    public void verify() {
        inspect(() -> Verifier.verify(pages, log, views, gate::checkOpen));
    }

    public void backup(Path target) {
        inspect(() -> {
            try (Pin pin = views.pin(Pin.Use.MAINTENANCE)) {
                StoreDirectory.backUp(
                        settings,
                        target.toAbsolutePath(),
                        root -> StoreCopy.writeBackup(settings, root, pages.fullFileBytes(), pin, checkpointer));
            }
        });
    }

    /** Runs work that writes to this store, and so may stop it. */
    private void maintain(Maintenance work) {
        inspect(() -> {
            try {
                work.run();
            } catch (IOException e) {
                checkUsable();
                throw e;
            }
        });
    }

    private void inspect(Maintenance work) {
        int ticket = gate.enter();
        try {
            work.run();
        } catch (IOException e) {
            throw Errors.of(e);
        } finally {
            gate.leave(ticket);
        }
    }

    public void checkOpen() {
        gate.checkOpen();
    }

    /** Throws if the store is closed, or has stopped writing. */
    public void checkUsable() {
        gate.checkOpen();
        Throwable failure = log.failure().cause();
        if (failure != null) {
            throw Errors.failed(failure);
        }
    }

    /** Runs the background work once, in an environment without threads. */
    public void step() {
        gate.checkOpen();
        if (!settings.readOnly()) {
            transactions.step();
            log.step();
            checkpointer.step();
        }
    }

    public Settings settings() {
        return settings;
    }

    public Views views() {
        return views;
    }

    public Transactions transactions() {
        return transactions;
    }

    public Monitor monitor() {
        return new EngineMonitor(settings, waits, log, pages, views, retention, checkpointer, transactions);
    }

    /** Closes the store. Throws only if a commit that was visible could not be made durable. */
    @Override
    public void close() {
        closing.lock();
        try {
            if (!closed) {
                closed = true;
                shutDown();
            }
        } finally {
            closing.unlock();
            // Last, and outside the lock, since a callback may be closing the store too.
            callbacks.close();
        }
    }

    private void shutDown() {
        checkpointer.budget().hurry();
        backPressure.lift();
        try {
            // Asynchronous commits that were waiting for a lock, and no longer are.
            transactions.step();
        } finally {
            gate.shut();
            release();
        }
    }

    /** Frees the threads, the memory and the directory even after an {@link Error}, since no second close would. */
    private void release() {
        try (resources) {
            try {
                try (checkpointer) {
                    transactions.close();
                    views.revokeAll();
                }
                transactions.syncVisible();
                if (!settings.readOnly() && log.failure().cause() == null) {
                    closeCleanly();
                }
            } finally {
                views.close();
            }
        } catch (IOException e) {
            LOG.log(
                    Level.WARNING,
                    "{0} was not closed cleanly, and will be recovered from its log: {1}",
                    Text.quote(settings.directory()),
                    Text.quote(e));
        }
    }

    private void closeCleanly() throws IOException {
        try {
            checkpointer.run(Cause.CLOSE);
        } catch (NoSpaceException e) {
            // The log has the rest, so the unlogged tables can stay if the tree holds all of them.
            if (!views.current().hasBuffered(KeyRange.UNLOGGED)) {
                pages.markClean();
            }
            throw e;
        } catch (StoreException e) {
            throw new IOException(e.getMessage(), e);
        }
        pages.markClean();
        log.trim();
    }
}
