package io.gangway.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.PreparedTransaction;
import io.gangway.Table;
import io.gangway.Transaction;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class TransactionsTest extends OpenStore {
    private record Coordinator(byte[] winner) {
        boolean decidedToCommit(byte[] id) {
            return Arrays.equals(id, winner);
        }
    }

    @Test
    void anUpdateReadsAndWrites() {
        Table<String, Long> accounts = store.table("accounts", Codecs.STRING, Codecs.LONG);
        store.put(accounts, "ada", 100L);
        // snippet begins
        store.update(tx -> {
            long balance = tx.getOrDefault(accounts, "ada", 0L);
            tx.put(accounts, "ada", balance - 10);
        });
        // snippet ends
        assertThat(store.get(accounts, "ada")).isEqualTo(90);
    }

    @Test
    void aSavepointTakesBackLaterWrites() {
        Table<String, Long> accounts = store.table("accounts", Codecs.STRING, Codecs.LONG);
        Transaction tx = putting(accounts, "ada");
        // snippet begins
        Transaction.Savepoint beforeBonus = tx.savepoint();
        tx.put(accounts, "bonus", 5L);
        beforeBonus.rollback();
        tx.commit();
        // snippet ends
        assertThat(store.asMap(accounts)).containsOnlyKeys("ada");
    }

    @Test
    void aLockedCounterGoesUp() {
        Table<String, Long> counters = store.table("counters", Codecs.STRING, Codecs.LONG);
        store.put(counters, "orders", 41L);
        // snippet begins
        store.update(tx -> tx.put(counters, "orders", tx.getForUpdate(counters, "orders") + 1));
        // snippet ends
        assertThat(store.get(counters, "orders")).isEqualTo(42);
    }

    @Test
    void transactionsInDoubtEndAsTheCoordinatorDecided() {
        Table<String, Long> table = store.table("table", Codecs.STRING, Codecs.LONG);
        Coordinator coordinator = new Coordinator(new byte[] {1});
        putting(table, "won").prepare(coordinator.winner());
        putting(table, "lost").prepare(new byte[] {2});
        Transaction tx = putting(table, "direct");
        byte[] id = {3};
        // snippet begins
        PreparedTransaction prepared = tx.prepare(id);   // 1 to 256 bytes, unique among those in doubt
        prepared.commit();                               // or rollback(); durable on return, also on a full disk

        for (PreparedTransaction inDoubt : store.prepared()) {   // after a restart
            if (coordinator.decidedToCommit(inDoubt.id())) {
                inDoubt.commit();
            } else {
                inDoubt.rollback();
            }
        }
        // snippet ends
        assertThat(store.prepared()).isEmpty();
        assertThat(store.get(table, "direct")).isEqualTo(1);
        assertThat(store.get(table, "won")).isEqualTo(1);
        assertThat(store.get(table, "lost")).isNull();
    }

    private Transaction putting(Table<String, Long> table, String key) {
        Transaction tx = store.begin();
        tx.put(table, key, 1L);
        return tx;
    }
}
