package io.gangway.engine.memory;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.MIB;
import static io.gangway.testing.Bytes.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gangway.Codecs;
import io.gangway.Isolation;
import io.gangway.Options;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.io.Environment;
import io.gangway.io.Memory;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.testing.Rows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Stores that believe the heap to be small, on a stepped clock and with no threads. */
class HeapBudgetTest {
    private static final int HEAP_BYTES = 32 * MIB;
    private static final int DIRECT_BYTES = 4 * MIB;

    private final SteppedClock clock = new SteppedClock();
    private final Environment environment =
            new Environment(new SimulatedDisk(), clock, false, new Memory(HEAP_BYTES, DIRECT_BYTES));
    private final List<Store> stores = new ArrayList<>();
    private final Store store = open(Options.builder());
    private final Table<Integer, byte[]> table = tableOf(store);

    @AfterEach
    void close() {
        stores.forEach(Store::close);
    }

    @Test
    void aWriteThatCannotFitIsRefusedAndLeavesTheTransactionUsable() {
        Transaction tx = store.begin();
        int count = fill(tx);
        assertThat(count * KIB).isBetween(HEAP_BYTES * 45 / 100, HEAP_BYTES / 2);

        store.update(small -> small.put(table, -1, new byte[50 * KIB]));
        tx.commit();

        assertThat(store.last(table, Range.all()).getKey()).isEqualTo(count - 1);
        assertThat(fill(store.begin()))
                .as("the commit has waited for its checkpoint")
                .isEqualTo(count);
    }

    @Test
    void transactionsShareTheRoomAndGiveItBackHoweverTheyEnd() {
        Transaction first = store.begin();
        int alone = fill(first);
        Transaction second = store.begin();
        assertThat(fill(second)).isBetween(alone / 4, alone * 3 / 5);
        assertThatIllegalArgumentException().isThrownBy(() -> store.put(table, 0, new byte[MIB]));

        first.rollback();
        second.close();

        assertThat(fill(store.begin())).isEqualTo(alone);
    }

    @Test
    void severalStoresLeaveTheApplicationHalfOfTheHeap() {
        open(Options.builder());
        List<Transaction> open = Stream.generate(store::begin).limit(4).toList();

        assertThat(open.stream().mapToInt(this::fill).sum() * KIB).isBetween(HEAP_BYTES / 3, HEAP_BYTES / 2);
    }

    @Test
    void readsAreChargedOnceAndOnlyWhereTheyAreChecked() {
        Table<byte[], byte[]> raw = store.table("raw");
        Transaction repeating = store.begin();
        Transaction snapshot = store.begin(Isolation.SNAPSHOT);
        for (int i = 0; i < 5000; i++) {
            repeating.get(raw, noise(i % 10, 8 * KIB));
            repeating.first(raw, Range.prefix(noise(i % 10, 4 * KIB)));
            snapshot.get(raw, noise(i, 8 * KIB));
        }

        Transaction tx = store.begin();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> IntStream.range(0, 5000).forEach(i -> tx.get(raw, noise(i, 8 * KIB))))
                .withMessageContaining("-Xmx");
        tx.commit();
    }

    @Test
    void theLargestBufferIsCheckpointedButNotOneThatTheUserSized() {
        Store sized = open(Options.builder().writeBufferBytes(8 * MIB));
        Store small = open(Options.builder());
        Rows.of(sized, 4000, KIB).write(1);
        Rows.of(store, 2200, KIB).write(1);
        stores.forEach(TestStores::step);
        assertThat(stores).allMatch(each -> each.stats().checkpoints() == 0);

        Rows.of(small, 1000, KIB).write(1);
        stores.forEach(TestStores::step);

        assertThat(stores).extracting(each -> each.stats().checkpoints()).containsExactly(1L, 0L, 0L);
    }

    @Test
    void storesShareOneCacheWithoutSeeingEachOthersPages() {
        for (int round = 0; round < 2; round++) {
            List<Rows> all = Stream.generate(() -> Rows.of(open(Options.builder()), 150, KIB))
                    .limit(8)
                    .toList();
            for (int i = 0; i < all.size(); i++) {
                all.get(i).write(10 * round + i).store().checkpoint();
                all.get(i).assertVersion(10 * round + i);
            }
            assertThat(all.stream().mapToLong(rows -> cacheBytes(rows.store())).sum())
                    .isBetween(1L, DIRECT_BYTES / 4L);
            for (int i = 0; i < all.size(); i++) {
                all.get(i).assertVersion(10 * round + i);
                all.get(i).store().close();
            }
        }
    }

    private static long cacheBytes(Store of) {
        return TestStores.engine(of).monitor().cacheBytes();
    }

    private int fill(Transaction tx) {
        for (int count = 0; ; count++) {
            try {
                tx.put(table, count, new byte[KIB]);
            } catch (IllegalArgumentException refused) {
                assertThat(refused).hasMessageContainingAll("32 MiB", "-Xmx");
                return count;
            }
        }
    }

    private Store open(Options.Builder options) {
        stores.add(TestStores.open(Path.of("/store" + stores.size()), options.build(), environment));
        return stores.get(stores.size() - 1);
    }

    private static Table<Integer, byte[]> tableOf(Store of) {
        return of.table("t", Codecs.INT, Codecs.BYTES);
    }
}
