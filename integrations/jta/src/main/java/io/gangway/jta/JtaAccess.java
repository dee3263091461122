package io.gangway.jta;

import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.ReadAccess;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.WriteAccess;
import jakarta.transaction.RollbackException;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends each call to the connection of the calling thread's transaction. Thread-safe. */
final class JtaAccess implements WriteAccess {
    private final Store store;
    private final Enlistments enlistments;
    private final TransactionManager manager;

    JtaAccess(Store store, Enlistments enlistments, TransactionManager manager) {
        this.store = store;
        this.enlistments = enlistments;
        this.manager = manager;
    }

    @Override
    public <K, V> @Nullable V get(Table<K, V> table, K key) {
        return reader().get(table, key);
    }

    @Override
    public <K, V> V getOrDefault(Table<K, V> table, K key, V fallback) {
        return reader().getOrDefault(table, key, fallback);
    }

    @Override
    public <K, V> Cursor<K, V> scan(Table<K, V> table, Range<K> range) {
        return reader().scan(table, range);
    }

    @Override
    public <K, V> Cursor<K, V> scanReverse(Table<K, V> table, Range<K> range) {
        return reader().scanReverse(table, range);
    }

    @Override
    public <K, V> Map.@Nullable Entry<K, V> first(Table<K, V> table, Range<K> range) {
        return reader().first(table, range);
    }

    @Override
    public <K, V> Map.@Nullable Entry<K, V> last(Table<K, V> table, Range<K> range) {
        return reader().last(table, range);
    }

    @Override
    public <K, V> void put(Table<K, V> table, K key, V value) {
        writer().put(table, key, value);
    }

    @Override
    public <K, V> void delete(Table<K, V> table, K key) {
        writer().delete(table, key);
    }

    @Override
    public <K, V> void deleteRange(Table<K, V> table, Range<K> range) {
        writer().deleteRange(table, range);
    }

    @Override
    public <K, V> @Nullable V getForUpdate(Table<K, V> table, K key) {
        return writer().getForUpdate(table, key);
    }

    private ReadAccess reader() {
        WriteAccess connection = current();
        return connection == null ? store : connection;
    }

    private WriteAccess writer() {
        WriteAccess connection = current();
        if (connection == null) {
            throw new IllegalStateException("A write or getForUpdate needs a transaction, and this thread has none."
                    + " Begin one, for example with @Transactional, or write through the Store");
        }
        return connection;
    }

    private @Nullable WriteAccess current() {
        try {
            Transaction transaction = manager.getTransaction();
            return transaction == null ? null : enlistments.connection(transaction);
        } catch (RollbackException e) {
            throw new IllegalStateException("The transaction has timed out, or is marked for rollback", e);
        } catch (SystemException e) {
            throw new IllegalStateException("The transaction manager could not enlist the store: " + e.getMessage(), e);
        }
    }
}
