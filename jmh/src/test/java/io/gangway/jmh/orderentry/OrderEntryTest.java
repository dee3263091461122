package io.gangway.jmh.orderentry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.Tuple;
import io.gangway.WriteAccess;
import io.gangway.jmh.latency.Load;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OrderEntryTest {
    private static final OrderEntry.Scale TINY = new OrderEntry.Scale(2, 50, 10);

    private Store store;
    private Schema schema;
    private OrderEntry workload;

    @BeforeEach
    void populate(@TempDir Path directory) {
        store = Store.open(directory);
        schema = new Schema(store);
        workload = new OrderEntry(store, TINY);
        workload.populate();
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void theConcurrentMixDoesWorkAndStaysConsistent() throws Exception {
        AtomicLong seeds = new AtomicLong();
        Load.runAll(4, () -> {
            for (int i = 0; i < 100; i++) {
                workload.runOne(seeds.incrementAndGet());
            }
        });
        workload.check();
        assertThat(store.get(schema.districts, Tuple.of(1, 1))[Schema.NEXT_ORDER])
                .isGreaterThan(11);
        assertThat(store.get(schema.warehouses, Tuple.of(1))[Schema.YEAR_TO_DATE])
                .isGreaterThan(100_000);
        assertThat(store.get(schema.newOrders, Tuple.of(1, 1, 8))).isNull();
    }

    @Test
    void eachConditionCatchesItsKindOfDamage() {
        assertThat(broken(tx -> {})).isEmpty();
        assertThat(broken(bump(schema.warehouses, Schema.YEAR_TO_DATE, 1))).containsExactly(1, 8);
        assertThat(broken(bump(schema.districts, Schema.YEAR_TO_DATE, 1, 1))).containsExactly(1, 9);
        assertThat(broken(bump(schema.districts, Schema.NEXT_ORDER, 1, 1))).containsExactly(2);
        assertThat(broken(tx -> tx.delete(schema.newOrders, Tuple.of(1, 1, 9)))).containsExactly(3, 5, 11);
        assertThat(broken(bump(schema.orders, Schema.LINES, 1, 1, 1))).containsExactly(4, 6);
        assertThat(broken(bump(schema.orderLines, Schema.DELIVERED_AT, 1, 1, 10, 1)))
                .containsExactly(7);
        assertThat(broken(bump(schema.customers, Schema.BALANCE, 1, 1, 1))).containsExactly(10, 12);
    }

    @Test
    void theCheckThrowsWhenAPaymentIsMissingFromTheHistory() {
        store.delete(schema.history, Tuple.of(1, 1, 1, 1, 1, 1));
        assertThatIllegalStateException().isThrownBy(workload::check).withMessageContaining("condition 9");
    }

    private static Consumer<WriteAccess> bump(Table<Tuple, long[]> table, int field, Object... key) {
        return tx -> {
            long[] row = tx.get(table, Tuple.of(key));
            row[field]++;
            tx.put(table, Tuple.of(key), row);
        };
    }

    /** Returns the conditions that a change, which is then rolled back, violates. */
    private List<Integer> broken(Consumer<WriteAccess> damage) {
        try (Transaction tx = store.begin()) {
            damage.accept(tx);
            return new Consistency(tx, schema, TINY)
                    .violations().stream()
                            .map(violation -> Integer.valueOf(violation.split(" ")[1]))
                            .sorted()
                            .toList();
        }
    }
}
