package io.gangway.spring;

import io.gangway.Codecs;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.WriteAccess;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** An application's service, which runs a test's work under each kind of {@code @Transactional}. */
class Ledger {
    private final Store store;
    private final WriteAccess access;
    private final Table<String, Long> table;

    Ledger(Store store, WriteAccess access) {
        this.store = store;
        this.access = access;
        this.table = store.table("ledger", Codecs.STRING, Codecs.LONG);
    }

    void put(String key) {
        access.put(table, key, 1L);
    }

    Long get(String key) {
        return access.get(table, key);
    }

    /** Reads a key, which someone else then changes, and writes another. */
    void loseARace(String key) {
        store.put(table, "contended", access.getOrDefault(table, "contended", 0L) + 1);
        put(key);
    }

    /** Takes the first key, and gives it a lifetime. */
    void lease() {
        access.put(
                table,
                access.firstForUpdate(table, Range.all()).getKey(),
                access.count(table, Range.all()),
                Duration.ofDays(1));
    }

    Instant expiry(String key) {
        return access.expiry(table, key);
    }

    void lock(String key) {
        access.getForUpdate(table, key);
    }

    List<String> committed() {
        return store.scan(table, Range.after("contended")).stream()
                .map(Map.Entry::getKey)
                .toList();
    }

    @Transactional
    void required(Runnable work) {
        work.run();
    }

    @Transactional(propagation = Propagation.REQUIRES_NEW)
    void requiresNew(Runnable work) {
        work.run();
    }

    @Transactional(transactionManager = "gangwayTransactionManager", propagation = Propagation.NESTED)
    void nested(Runnable work) {
        work.run();
    }

    @Transactional(readOnly = true)
    void readOnly(Runnable work) {
        work.run();
    }

    @Transactional("gangwayTransactionManager")
    void storeAlone(Runnable work) {
        work.run();
    }
}
