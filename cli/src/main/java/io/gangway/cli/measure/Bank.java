package io.gangway.cli.measure;

import io.gangway.Codec;
import io.gangway.Codecs;
import io.gangway.Cursor;
import io.gangway.Durability;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.WriteAccess;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** The tables and the transaction of TPC-B: branches, their tellers and accounts, and a history. Thread-safe. */
public final class Bank {
    private static final int TELLERS_PER_BRANCH = 10;
    private static final int ROW_BYTES = 100;
    private static final int HISTORY_BYTES = 50;
    private static final int ROWS_PER_COMMIT = 5000;
    private static final int MAX_AMOUNT = 5000;
    private static final Codec<Long> ROW = Codec.of(
            balance -> ByteBuffer.allocate(ROW_BYTES).putLong(balance).array(),
            row -> ByteBuffer.wrap(row).getLong());

    private final Store store;
    private final long accountCount;
    private final long branchCount;
    private final Table<Long, Long> accounts;
    private final Table<Long, Long> tellers;
    private final Table<Long, Long> branches;
    private final Table<Long, byte[]> history;
    private final AtomicLong serial = new AtomicLong();

    public Bank(Store store, long accountCount, long branchCount) {
        this.store = store;
        this.accountCount = accountCount;
        this.branchCount = branchCount;
        accounts = fill(store, "accounts", accountCount);
        tellers = fill(store, "tellers", branchCount * TELLERS_PER_BRANCH);
        branches = fill(store, "branches", branchCount);
        history = store.table("history", Codecs.LONG, Codecs.BYTES);
        store.checkpoint();
    }

    private static Table<Long, Long> fill(Store store, String name, long rows) {
        Table<Long, Long> table = store.table(name, Codecs.LONG, ROW);
        for (long first = 0; first < rows; first += ROWS_PER_COMMIT) {
            try (Transaction tx = store.begin()) {
                for (long row = first; row < Math.min(rows, first + ROWS_PER_COMMIT); row++) {
                    tx.put(table, row, 0L);
                }
                tx.commit(Durability.DEFERRED);
            }
        }
        return table;
    }

    /** Books an amount, and keeps the branch locked for a while, as an application's own work would. */
    public void deposit(long holdNanos) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        long account = random.nextLong(accountCount);
        long teller = random.nextLong(branchCount * TELLERS_PER_BRANCH);
        long amount = random.nextLong(-MAX_AMOUNT, MAX_AMOUNT);
        long number = serial.incrementAndGet();
        byte[] entry = ByteBuffer.allocate(HISTORY_BYTES)
                .putLong(account)
                .putLong(teller)
                .putLong(amount)
                .array();
        store.update(tx -> {
            add(tx, accounts, account, amount);
            add(tx, tellers, teller, amount);
            add(tx, branches, teller / TELLERS_PER_BRANCH, amount);
            tx.put(history, number, entry);
            LockSupport.parkNanos(holdNanos);
        });
    }

    private static void add(WriteAccess tx, Table<Long, Long> table, long row, long amount) {
        tx.put(table, row, Objects.requireNonNull(tx.getForUpdate(table, row)) + amount);
    }

    public void readBalance() {
        Objects.requireNonNull(store.get(accounts, ThreadLocalRandom.current().nextLong(accountCount)));
    }

    /** Checks that the books balance, since the figures of a run that lost money are worthless. */
    public void audit() {
        long booked = sum(branches);
        if (sum(tellers) != booked || sum(accounts) != booked) {
            throw new IllegalStateException("The balances of the branches, tellers and accounts disagree");
        }
    }

    private long sum(Table<Long, Long> table) {
        try (Cursor<Long, Long> rows = store.scan(table, Range.all())) {
            return rows.stream().mapToLong(Map.Entry::getValue).sum();
        }
    }
}
