package io.gangway.engine.replica;

import io.gangway.Sequence;
import io.gangway.SnapshotExpiredException;
import io.gangway.StoreException;
import io.gangway.UnavailableException;
import io.gangway.engine.Backend;
import io.gangway.engine.Engine;
import io.gangway.engine.admin.Admin;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Errors;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Settings;
import io.gangway.engine.metrics.Monitoring;
import io.gangway.engine.record.PreparedId;
import io.gangway.engine.spi.PreparedBranch;
import io.gangway.engine.state.TableInfo;
import io.gangway.engine.view.Reads;
import io.gangway.engine.view.Scan;
import io.gangway.engine.view.Views;
import io.gangway.io.Failure;
import java.io.IOException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The engine that holds a member's copy of the store, and the next one after a copy was pulled. Thread-safe, with one
 * replacement or close at a time.
 */
final class Member implements Backend {
    /** Work on the store's directory while no engine has it. */
    interface Exchange {
        void run() throws IOException;
    }

    /** Reads whichever engine there is. */
    private record AnyReads(Member member, boolean latest) implements Reads {
        private <T extends @Nullable Object> T read(Function<Views, T> read) {
            Function<Engine, T> work = engine -> read.apply(engine.state().views());
            return latest ? member.callLatest(work) : member.call(work);
        }

        @Override
        public byte @Nullable [] get(byte[] key) {
            return this.<byte @Nullable []>read(views -> views.get(key));
        }

        @Override
        public long deadline(byte[] key) {
            return read(views -> views.deadline(key));
        }

        @Override
        public Scan scan(KeyRange range, Direction direction) {
            return read(views -> views.scan(range, direction));
        }
    }

    private record Opened(Engine engine, Monitoring monitoring) {}

    private final Settings settings;
    private final Post post;
    private final Runnable closer;
    private final ReentrantLock replacing = new ReentrantLock();
    private volatile Opened opened;

    /** What was given to {@link #fail}. It is kept here too, since an engine's own failure ends with that engine. */
    private final Failure failure = new Failure();

    Member(Settings settings, Post post, Runnable closer) {
        this.settings = settings;
        this.post = post;
        this.closer = closer;
        this.opened = open(settings, post);
    }

    private static Opened open(Settings settings, Post post) {
        Engine engine = Engine.openMember(settings, opening -> new Forwarder(opening, post));
        try {
            return new Opened(
                    engine, Monitoring.start(engine.monitor(), new Admin(engine).operations(), settings.environment()));
        } catch (RuntimeException | Error e) {
            engine.close();
            throw e;
        }
    }

    Post post() {
        return post;
    }

    @Override
    public Engine engine() {
        if (!replacing.isLocked()) {
            return engineNow();
        }
        replacing.lock();
        try {
            return engineNow();
        } finally {
            replacing.unlock();
        }
    }

    /** Returns the engine without waiting, though it may be on its way out. */
    Engine engineNow() {
        return opened.engine;
    }

    /**
     * Runs work again if it throws and the engine was replaced meanwhile. That includes a user's own exception, since
     * it may rest on an old state, and a retired engine can no longer check what the work has read.
     */
    @Override
    public <T extends @Nullable Object> T call(Function<Engine, T> work) {
        while (true) {
            Engine engine = engine();
            try {
                return work.apply(engine);
            } catch (Exception e) {
                // The store's other exceptions stand, since some say that a commit may still take effect.
                boolean stands = e instanceof StoreException && !(e instanceof SnapshotExpiredException);
                if (stands || engine() == engine || Errors.hasUnknownOutcome(e)) {
                    throw e;
                }
            }
        }
    }

    @Override
    public void checkOpen() {
        run(Engine::checkOpen);
    }

    @Override
    public Reads reads() {
        return new AnyReads(this, true);
    }

    /** Returns reads that pass no barrier. */
    Reads localReads() {
        return new AnyReads(this, false);
    }

    /**
     * Opens a table, after a barrier if the cluster answers. A table that this member knows opens without one too, or
     * nothing could be read locally during an outage. If it was dropped meanwhile, its first use through the store says
     * so.
     */
    @Override
    public TableInfo table(String name, boolean unlogged, int keyCodec, int valueCodec) {
        boolean known = unlogged || engine().state().catalog().find(name) != null;
        try {
            if (!known || post.sequencer.hasLeader()) {
                engine().catchUp();
            }
        } catch (UnavailableException e) {
            if (!known) {
                throw e;
            }
        }
        return call(engine -> {
            engine.checkOpen();
            return engine.tables().open(name, unlogged, keyCodec, valueCodec);
        });
    }

    @Override
    public Sequence sequence(String name) {
        checkOpen();
        return () -> call(engine -> engine.sequences().get(name).next());
    }

    @Override
    public PreparedBranch lasting(PreparedId.Space space, PreparedBranch handle) {
        return new SharedBranch(this, new PreparedId(space, handle.id()), handle.preparedAt());
    }

    /**
     * Retires the engine, and opens another on what an exchange has left. Handles on tables go on to that one. The old
     * one must be closed afterwards, under no lock.
     */
    void replace(Exchange exchange) throws IOException {
        replacing.lock();
        try {
            Opened old = opened;
            old.monitoring.close();
            old.engine.retire(() -> retired(old.engine));
            exchange.run();
            Opened fresh = open(settings, post);
            old.engine.state().catalog().continueIn(fresh.engine.state().catalog());
            opened = fresh;
            passOnFailure();
        } catch (IOException | RuntimeException | Error e) {
            opened.engine.failure().set(e);
            throw e;
        } finally {
            replacing.unlock();
        }
    }

    /** Stops the engine, and any that is taking its place. It does not wait for a replacement. */
    void fail(Throwable cause) {
        failure.set(cause);
        passOnFailure();
    }

    private void passOnFailure() {
        Throwable cause = failure.cause();
        if (cause != null) {
            opened.engine.failure().set(cause);
        }
    }

    private static RuntimeException retired(Engine engine) {
        Throwable cause = engine.failure().cause();
        return cause != null
                ? Errors.failed(cause)
                : new SnapshotExpiredException("This node has replaced its copy of the store with a later one, which"
                        + " ended every snapshot, cursor and transaction; take a new one");
    }

    @Override
    public void close() {
        closer.run();
    }

    void closeEngine() {
        try {
            opened.monitoring.close();
        } catch (IOException e) {
            throw Errors.of(e);
        } finally {
            opened.engine.close();
        }
    }
}
