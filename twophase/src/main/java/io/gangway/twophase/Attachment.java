package io.gangway.twophase;

import io.gangway.Store;
import io.gangway.engine.spi.BranchStore;
import io.gangway.io.Environment;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * What this module attaches to a store: its branches, and its open resource manager, if any. Thread-safe.
 *
 * <p>Managers open and close under {@code lock}, so one has let go of its branches and names before the next exists.
 */
final class Attachment implements AutoCloseable {
    private final Branches branches;
    private final Environment environment;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile @Nullable Manager current;
    private boolean closed;

    private Attachment(BranchStore store, Environment environment) {
        this.branches = new Branches(store, environment.clock());
        this.environment = environment;
    }

    static Attachment of(Store store, Environment environment) {
        if (!(Objects.requireNonNull(store, "store") instanceof BranchStore engine)) {
            throw new IllegalArgumentException("A resource manager needs the store that Store.open returned, not a "
                    + store.getClass().getName());
        }
        return engine.attachment(Attachment.class, () -> new Attachment(engine, environment));
    }

    Manager manager() {
        Manager manager = current;
        if (manager != null) {
            return manager;
        }
        lock.lock();
        try {
            if (closed) {
                throw new IllegalStateException("The store is closed");
            }
            manager = current;
            if (manager == null) {
                manager = new Manager(branches, environment, this::close);
                manager.start();
                current = manager;
            }
            return manager;
        } finally {
            lock.unlock();
        }
    }

    private void close(@Nullable Manager manager) {
        lock.lock();
        try {
            if (manager != null && manager == current) {
                current = null;
                manager.stop();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Called as the store closes. */
    @Override
    public void close() {
        lock.lock();
        try {
            closed = true;
            close(current);
        } finally {
            lock.unlock();
        }
    }
}
