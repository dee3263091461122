package io.gangway.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.StoreException;
import io.gangway.checkpoint.core.BackPressure;
import io.gangway.checkpoint.core.Checkpointer;
import io.gangway.checkpoint.policy.Cause;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.expiry.Remover;
import io.gangway.engine.merge.LogRetention;
import io.gangway.engine.merge.RootPublisher;
import io.gangway.engine.tx.Expiry;
import io.gangway.io.Gate;
import io.gangway.io.NoSpaceException;
import io.gangway.io.Resources;
import io.gangway.io.Text;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.locks.ReentrantLock;

/** Takes an {@link Engine} apart, once, in the order that loses no commit. Thread-safe. */
final class Shutdown {
    private static final Logger LOG = System.getLogger(Engine.class.getName());

    private final Engine engine;
    private final Resources resources;
    private final Gate gate;
    private final BackPressure backPressure;
    private final Expiry expiry;
    private final RootPublisher roots;
    private final LogRetention retention;
    private final Remover remover;
    private final Housekeeper housekeeper;
    private final ReentrantLock closing = new ReentrantLock();

    @GuardedBy("closing")
    private boolean closed;

    Shutdown(
            Engine engine,
            Resources resources,
            Gate gate,
            BackPressure backPressure,
            Expiry expiry,
            RootPublisher roots,
            LogRetention retention,
            Remover remover,
            Housekeeper housekeeper) {
        this.engine = engine;
        this.resources = resources;
        this.gate = gate;
        this.backPressure = backPressure;
        this.expiry = expiry;
        this.roots = roots;
        this.retention = retention;
        this.remover = remover;
        this.housekeeper = housekeeper;
    }

    /** Returns only when the directory is free, whichever thread has freed it. */
    void run(boolean cleanly) {
        closing.lock();
        try {
            if (!closed) {
                closed = true;
                shutDown(cleanly);
            }
        } finally {
            closing.unlock();
        }
    }

    private void shutDown(boolean cleanly) {
        engine.checkpointer().hurry();
        backPressure.lift();
        try {
            // This completes the asynchronous commits whose lock wait has just ended.
            engine.blockedCommits().step();
            if (cleanly) {
                remover.recordTime();
            }
        } finally {
            gate.shut();
            housekeeper.close();
            release(cleanly);
        }
    }

    /** Frees the threads, the memory and the directory even after an {@link Error}, since no second close would. */
    private void release(boolean cleanly) {
        try (resources) {
            try {
                Checkpointer checkpointer = engine.checkpointer();
                try (checkpointer) {
                    engine.blockedCommits().close();
                    expiry.endAll(gate::refusal);
                }
                try {
                    engine.committer().settle(engine.state().marks().visible());
                } finally {
                    finishArchive();
                }
                if (cleanly && !engine.settings().readOnly() && engine.failure().cause() == null) {
                    closeCleanly();
                }
            } finally {
                engine.state().watches().end(gate::refusal);
                engine.state().close();
                expiry.endAll(gate::refusal);
            }
        } catch (IOException e) {
            LOG.log(
                    Level.WARNING,
                    "{0} was not closed cleanly, and will be recovered from its log: {1}",
                    Text.quote(engine.settings().directory()),
                    Text.quote(e));
        }
    }

    /**
     * Brings the archive up to date, and closes it. Its last file is ended, so that the records after a backup of the
     * stopped store begin in a new file.
     */
    private void finishArchive() {
        if (engine.settings().archive() != null) {
            try {
                engine.log().sync(engine.log().lastLsn());
            } catch (IOException e) {
                LOG.log(Level.DEBUG, "What is durable is archived all the same", e);
            }
            engine.archive().cutAfter(engine.log().durableLsn());
            if (!engine.archive().catchUp()) {
                LOG.log(
                        Level.WARNING,
                        "{0} is closed with records that its archive lacks. Its log keeps them for the next opening",
                        Text.quote(engine.settings().name()));
            }
            engine.archive().close();
        }
    }

    private void closeCleanly() throws IOException {

        try {
            engine.checkpointer().run(Cause.CLOSE);
        } catch (NoSpaceException e) {
            // The log still has the logged writes. So the close counts as clean, which keeps the unlogged tables, if
            // the tree holds all of their writes.
            if (!engine.state().hasUnmerged(KeyRange.UNLOGGED)) {
                roots.publishClosed();
            }
            throw e;
        } catch (StoreException e) {
            throw new IOException(e.getMessage(), e);
        }
        roots.publishClosed();
        retention.releaseAll();
    }
}
