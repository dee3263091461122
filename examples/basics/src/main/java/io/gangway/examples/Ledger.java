package io.gangway.examples;

import io.gangway.Codecs;
import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.Snapshot;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Tuple;
import java.util.Arrays;

/** A bank's books: the balances, and a journal of the transfers that led to them. Thread-safe. */
final class Ledger {
    static final int ACCOUNTS = 10_000;
    static final long OPENING_BALANCE = 1000;

    private final Store store;
    final Table<Integer, Long> balances;

    /** From (teller, the teller's count of earlier transfers) to (payer, payee, amount). */
    final Table<Tuple, Tuple> journal;

    /** What an audit found. The books are sound if no transfer is lost and no balance is wrong. */
    record Audit(long transfers, long lostTransfers, long wrongBalances, long total) {
        boolean passed() {
            return lostTransfers == 0 && wrongBalances == 0;
        }
    }

    Ledger(Store store) {
        this.store = store;
        balances = store.table("balances", Codecs.INT, Codecs.LONG);
        journal = store.table("journal", Codecs.TUPLE, Codecs.TUPLE);
    }

    void openAccounts() {
        store.update(tx -> {
            for (int account = 0; account < ACCOUNTS; account++) {
                tx.put(balances, account, OPENING_BALANCE);
            }
        });
    }

    /** Moves money, durably, and returns true; or returns false if the payer has too little. */
    boolean transfer(int teller, long number, int payer, int payee, long amount) {
        // The transaction is serializable, and runs again if it conflicts with another.
        return store.compute(tx -> {
            long funds = tx.getOrDefault(balances, payer, 0L);
            if (funds < amount) {
                return false;
            }
            tx.put(balances, payer, funds - amount);
            tx.put(balances, payee, tx.getOrDefault(balances, payee, 0L) + amount);
            tx.put(journal, Tuple.of(teller, number), Tuple.of(payer, payee, amount));
            return true;
        });
    }

    /** Replays the journal against the balances, given how many transfers each teller was told had succeeded. */
    Audit audit(long[] acknowledged) {
        long[] expected = new long[ACCOUNTS];
        Arrays.fill(expected, OPENING_BALANCE);
        long transfers = 0;
        long lost = Arrays.stream(acknowledged).sum();
        long wrong = 0;
        long total = 0;
        try (Snapshot snapshot = store.snapshot();
                Cursor<Tuple, Tuple> entries = snapshot.scan(journal, Range.all())) {
            for (; entries.next(); transfers++) {
                Tuple id = entries.key();
                Tuple transfer = entries.value();
                expected[(int) transfer.getLong(0)] -= transfer.getLong(2);
                expected[(int) transfer.getLong(1)] += transfer.getLong(2);
                lost -= id.getLong(1) < acknowledged[(int) id.getLong(0)] ? 1 : 0;
            }
            for (int account = 0; account < ACCOUNTS; account++) {
                long balance = snapshot.getOrDefault(balances, account, 0L);
                wrong += balance == expected[account] && balance >= 0 ? 0 : 1;
                total += balance;
            }
        }
        return new Audit(transfers, lost, wrong, total);
    }
}
