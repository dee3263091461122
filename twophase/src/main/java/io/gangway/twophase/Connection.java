package io.gangway.twophase;

import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.Table;
import io.gangway.engine.spi.BranchTransaction;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** Passes reads and writes to the branch in which its resource is active. Thread-safe. */
final class Connection implements XaConnection {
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
    public <K, V> @Nullable V get(Table<K, V> table, K key) {
        return this.<@Nullable V>read(tx -> tx.get(table, key));
    }

    @Override
    public <K, V> V getOrDefault(Table<K, V> table, K key, V fallback) {
        return read(tx -> tx.getOrDefault(table, key, fallback));
    }

    @Override
    public <K, V> @Nullable V getForUpdate(Table<K, V> table, K key) {
        return this.<@Nullable V>read(tx -> tx.getForUpdate(table, key));
    }

    @Override
    public <K, V> Cursor<K, V> scan(Table<K, V> table, Range<K> range) {
        return open(tx -> tx.scan(table, range));
    }

    @Override
    public <K, V> Cursor<K, V> scanReverse(Table<K, V> table, Range<K> range) {
        return open(tx -> tx.scanReverse(table, range));
    }

    @Override
    public <K, V> Map.@Nullable Entry<K, V> first(Table<K, V> table, Range<K> range) {
        return this.<Map.@Nullable Entry<K, V>>read(tx -> tx.first(table, range));
    }

    @Override
    public <K, V> Map.@Nullable Entry<K, V> last(Table<K, V> table, Range<K> range) {
        return this.<Map.@Nullable Entry<K, V>>read(tx -> tx.last(table, range));
    }

    @Override
    public <K, V> void put(Table<K, V> table, K key, V value) {
        write(tx -> tx.put(table, key, value));
    }

    @Override
    public <K, V> void delete(Table<K, V> table, K key) {
        write(tx -> tx.delete(table, key));
    }

    @Override
    public <K, V> void deleteRange(Table<K, V> table, Range<K> range) {
        write(tx -> tx.deleteRange(table, range));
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

    private <T extends @Nullable Object> T read(Function<BranchTransaction, T> operation) {
        return work().use(resource, operation);
    }

    private void write(Consumer<BranchTransaction> operation) {
        work().use(resource, tx -> {
            operation.accept(tx);
            return true;
        });
    }

    private <K, V> Cursor<K, V> open(Function<BranchTransaction, Cursor<K, V>> scan) {
        Work work = work();
        return new BranchCursor<>(work, work.use(resource, scan));
    }

    /** A cursor that moves in its branch's turn, and only while the connection is active there. */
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
            work.inTurn(tx -> {
                cursor.close();
                return true;
            });
        }
    }
}
