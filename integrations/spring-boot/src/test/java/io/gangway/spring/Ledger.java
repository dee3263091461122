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
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;

/** An application's service, which runs a test's work under each kind of {@code @Transactional}. */
public class Ledger {
    private final Store store;
    private final WriteAccess access;
    private final Table<String, Long> table;

    public Ledger(Store store, WriteAccess access) {
        this.store = store;
        this.access = access;
        this.table = store.table("ledger", Codecs.STRING, Codecs.LONG);
    }

    public void put(String key) {
        access.put(table, key, 1L);
    }

    public Long get(String key) {
        return access.get(table, key);
    }

    /** Reads a key, which someone else then changes, and writes another. */
    public void loseARace(String key) {
        store.put(table, "contended", access.getOrDefault(table, "contended", 0L) + 1);
        put(key);
    }

    /** Takes the first key, and gives it a lifetime. */
    public void lease() {
        access.put(
                table,
                access.firstForUpdate(table, Range.all()).getKey(),
                access.count(table, Range.all()),
                Duration.ofDays(1));
    }

    public Instant expiry(String key) {
        return access.expiry(table, key);
    }

    public void lock(String key) {
        access.getForUpdate(table, key);
    }

    public List<String> committed() {
        return store.scan(table, Range.after("contended")).stream()
                .map(Map.Entry::getKey)
                .toList();
    }

    @Transactional
    public void required(Runnable work) {
        work.run();
    }

    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public void requiresNew(Runnable work) {
        work.run();
    }

    @Transactional(transactionManager = "gangwayTransactionManager", propagation = Propagation.NESTED)
    public void nested(Runnable work) {
        work.run();
    }

    @Transactional(readOnly = true)
    public void readOnly(Runnable work) {
        work.run();
    }

    @Transactional("gangwayTransactionManager")
    public void storeAlone(Runnable work) {
        work.run();
    }

    /** Adds one to a key, and to another that only its lock protects. */
    public void count() {
        access.get(table, "hot");
        Long before = access.getForUpdate(table, "hot");
        access.put(table, "hot", before == null ? 1 : before + 1);
        access.put(table, "guarded", access.getOrDefault(table, "guarded", 0L) + 1);
    }

    @Transactional(isolation = Isolation.READ_COMMITTED)
    public void readCommitted(Runnable work) {
        work.run();
    }

    @Transactional(timeout = 1)
    public void withinASecond(Runnable work) {
        work.run();
    }

    @TransactionalEventListener(phase = TransactionPhase.AFTER_COMPLETION)
    public void afterCompletion(Runnable event) {
        event.run();
    }
}
