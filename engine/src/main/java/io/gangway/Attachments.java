package io.gangway;

import io.gangway.io.Gate;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** The objects that live and close with a store, one of each type. Thread-safe. */
final class Attachments {
    private final Map<Class<?>, AutoCloseable> byType = new LinkedHashMap<>();
    private final ReentrantLock lock = new ReentrantLock();
    private boolean closed;

    <T extends AutoCloseable> T get(Class<T> type, Supplier<T> factory) {
        lock.lock();
        try {
            if (closed) {
                throw Gate.closed();
            }
            if (!byType.containsKey(type)) {
                byType.put(type, factory.get());
            }
            return type.cast(Objects.requireNonNull(byType.get(type)));
        } finally {
            lock.unlock();
        }
    }

    /**
     * Closes every attachment. The lock is held throughout, or a second close could return early, and its caller reopen
     * the store while the old meters and MXBeans are still registered.
     */
    void close() {
        lock.lock();
        try {
            closed = true;
            List<AutoCloseable> closing = List.copyOf(byType.values());
            byType.clear();
            closing.forEach(Attachments::closeOrWarn);
        } finally {
            lock.unlock();
        }
    }

    private static void closeOrWarn(AutoCloseable attachment) {
        try {
            attachment.close();
        } catch (Exception e) {
            System.getLogger(Attachments.class.getName()).log(Level.WARNING, "A part of the store failed to close", e);
        }
    }
}
