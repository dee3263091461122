package io.gangway.twophase;

import io.gangway.Cursor;
import io.gangway.ReadAccess;
import io.gangway.WriteAccess;
import io.gangway.twophase.spi.ForwardingAccess;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** Passes reads and writes to the branch in which its resource is active. Thread-safe. */
final class Connection extends ForwardingAccess implements XaConnection {
    private final Resource resource;

    Connection(Resource resource) {
        this.resource = resource;
    }

    static IllegalStateException outsideBranch() {
        return new IllegalStateException("The connection is not active in a branch: none was started, or it was"
                + " suspended, ended or rolled back. Enlist its XAResource in a transaction");
    }

    @Override
    public XAResource xaResource() {
        return resource;
    }

    @Override
    public void close() {
        resource.close();
    }

    private void checkOpen() {
        if (resource.isClosed()) {
            throw new IllegalStateException("The connection is closed");
        }
    }

    private Work work() {
        checkOpen();
        Work work = resource.activeWork();
        if (work == null) {
            throw outsideBranch();
        }
        return work;
    }

    @Override
    protected <T extends @Nullable Object> T write(Function<WriteAccess, T> operation) {
        return work().use(resource, operation);
    }

    @Override
    protected <K, V> Cursor<K, V> open(Function<ReadAccess, Cursor<K, V>> scan) {
        Work work = work();
        return new BranchCursor<>(work, work.use(resource, scan));
    }

    /** A cursor that moves while nobody else uses its branch, and only while the connection is active there. */
    private final class BranchCursor<K, V> implements Cursor<K, V> {
        private final Work work;
        private final Cursor<K, V> cursor;

        BranchCursor(Work work, Cursor<K, V> cursor) {
            this.work = work;
            this.cursor = cursor;
        }

        private <T> T use(Supplier<T> operation) {
            checkOpen();
            return work.use(resource, tx -> operation.get());
        }

        @Override
        public boolean next() {
            return use(cursor::next);
        }

        @Override
        public K key() {
            return use(cursor::key);
        }

        @Override
        public V value() {
            return use(cursor::value);
        }

        @Override
        public void close() {
            work.exclusively(tx -> {
                cursor.close();
                return true;
            });
        }
    }
}
