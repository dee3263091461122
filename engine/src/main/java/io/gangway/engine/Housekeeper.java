package io.gangway.engine;

import io.gangway.StoreException;
import io.gangway.engine.common.Errors;
import io.gangway.engine.common.Settings;
import io.gangway.engine.expiry.Remover;
import io.gangway.engine.memory.Account;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.state.Watches;
import io.gangway.engine.tx.Expiry;
import io.gangway.io.DirectoryLostException;
import io.gangway.io.Gate;
import io.gangway.io.Home;
import io.gangway.io.Text;
import io.gangway.io.Worker;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/**
 * Does a store's periodic work, several times a second, on a thread of its own. It checks that the directory is still
 * the store's, reclaims the memory of old and forgotten readers, and starts the {@link Remover} when needed.
 */
final class Housekeeper implements Closeable {
    private static final Logger LOG = System.getLogger(Engine.class.getName());

    private final Settings settings;
    private final Home home;
    private final PageStore pages;
    private final Gate gate;
    private final Account account;
    private final Expiry expiry;
    private final Remover remover;
    private final Watches watches;
    private final Worker worker;
    private boolean toldOfFailure;
    private boolean closed;

    Housekeeper(
            Settings settings,
            Home home,
            PageStore pages,
            Gate gate,
            StoreState state,
            Expiry expiry,
            Remover remover) {
        this.remover = remover;
        this.watches = state.watches();
        this.pages = pages;
        this.gate = gate;
        this.account = state.account();
        this.expiry = expiry;
        state.views().leaks().onFirst(this::warnOfLeak);
        this.settings = settings;
        this.home = home;
        this.worker = new Worker(settings.environment(), "housekeeper", this::step);
    }

    void start() {
        worker.wake();
    }

    long step() {
        watchDirectory();
        reclaim();
        remover.startIfNeeded();
        if (account.isShort()) {
            account.rebalance();
        }
        return Home.WATCH_NANOS;
    }

    /** Lets go of the memory that nobody needs any more. Any thread may call it, that of another store too. */
    void reclaim() {
        int stripe = gate.tryEnter();
        if (stripe != Gate.SHUT) {
            try {
                expiry.reclaim();
            } finally {
                gate.leave(stripe);
            }
        }
    }

    private void warnOfLeak() {
        LOG.log(
                Level.WARNING,
                "A cursor, stream, snapshot or transaction of {0} was never closed, and held memory until it was"
                        + " collected. Use try-with-resources; further leaks are not reported",
                Text.quote(settings.name()));
    }

    private void watchDirectory() {
        home.watch();
        watchRoot();
        Throwable cause = home.failure().cause();
        if (cause != null && !toldOfFailure) {
            toldOfFailure = true;
            watches.end(() -> Errors.failed(cause));
            LOG.log(Level.ERROR, "{0} has stopped writing: {1}", Text.quote(settings.name()), Text.quote(cause));
        }
    }

    private void watchRoot() {
        try {
            if (home.failure().cause() == null && home.wasAnchorWritten() && pages.isOverwritten()) {
                home.failure().set(new DirectoryLostException(home.path(), "overwritten by another store"));
            }
        } catch (IOException | StoreException e) {
            LOG.log(Level.DEBUG, "The root cannot be read, which does not show that it was overwritten", e);
        }
    }

    /** Checks the directory once more, so that the closing checkpoint cannot write into a store that replaced it. */
    @Override
    public void close() {
        worker.close();
        if (!closed) {
            closed = true;
            watchDirectory();
        }
    }
}
