package io.gangway;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.MIB;
import static io.gangway.testing.Bytes.bytes;
import static io.gangway.testing.Bytes.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.testing.StoreFixture;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class MisuseTest extends StoreFixture {
    @Test
    void nullsAreRefusedAndLeaveTheTransactionUsable() {
        Transaction tx = writing("a");
        assertEachThrows(
                NullPointerException.class,
                () -> Store.open(null),
                () -> Store.open(HOME, null),
                () -> store.table(null),
                () -> store.table("new", null, Codecs.LONG),
                () -> store.unloggedTable("new", Codecs.LONG, null),
                () -> store.dropTable(null),
                () -> store.get(null, "a"),
                () -> store.get(table, null),
                () -> store.put(table, "a", null),
                () -> store.delete(table, null),
                () -> store.scan(table, null),
                () -> store.update(null),
                () -> store.compute(null),
                () -> store.begin(null),
                () -> store.backup(null),
                () -> tx.put(table, null, 1L),
                () -> tx.put(table, "a", null),
                () -> tx.deleteRange(table, null),
                () -> tx.getForUpdate(table, null),
                () -> tx.commit(null),
                () -> tx.prepare(null));
        tx.commit();
        assertThat(contents()).containsOnlyKeys("a");
        assertThat(store.tableNames()).containsExactly(TABLE);
    }

    @Test
    void aClosedStoreRefusesEveryCall() {
        Transaction tx = writing("a");
        Snapshot snapshot = store.snapshot();
        Cursor<String, Long> cursor = store.scan(table, Range.all());
        PreparedTransaction prepared = writing("b").prepare(bytes(1));
        store.close();
        assertEachThrows(
                IllegalStateException.class,
                () -> get("a"),
                () -> put("a", 1),
                () -> store.scan(table, Range.all()),
                () -> store.table(TABLE),
                () -> store.dropTable(TABLE),
                () -> store.update(work -> {}),
                () -> store.backup(Path.of("/backup")),
                store::tableNames,
                store::snapshot,
                store::begin,
                store::prepared,
                store::sync,
                store::checkpoint,
                store::compact,
                store::verify,
                () -> tx.get(table, "a"),
                tx::commit,
                () -> snapshot.get(table, "a"),
                cursor::next,
                prepared::commit,
                prepared::rollback);
        List.<Runnable>of(tx::close, snapshot::close, cursor::close, store::close)
                .forEach(Runnable::run);
    }

    @Test
    void aFinishedTransactionRefusesEveryCall() {
        List<Consumer<Transaction>> endings = List.of(
                Transaction::commit,
                Transaction::commitAsync,
                Transaction::rollback,
                Transaction::close,
                tx -> tx.prepare(bytes(1)));
        for (Consumer<Transaction> ending : endings) {
            Transaction tx = writing("a");
            ending.accept(tx);
            assertEachThrows(
                    IllegalStateException.class,
                    () -> tx.get(table, "a"),
                    () -> tx.getForUpdate(table, "a"),
                    () -> tx.put(table, "a", 1L),
                    () -> tx.deleteRange(table, Range.all()),
                    () -> tx.scan(table, Range.all()),
                    () -> tx.prepare(bytes(2)),
                    tx::commit);
            tx.close();
        }
    }

    @Test
    void theArgumentOfWorkIsDeadAfterwards() {
        WriteAccess leaked = store.compute(tx -> tx);
        assertEachThrows(IllegalStateException.class, () -> leaked.put(table, "a", 1L));
    }

    @Test
    void anotherStoresTableIsRefused() {
        try (Store other = openAt(Path.of("/other"))) {
            other.table(TABLE);
            assertEachThrows(
                    IllegalArgumentException.class,
                    () -> other.get(table, "a"),
                    () -> other.put(table, "a", 1L),
                    () -> other.snapshot().scan(table, Range.all()),
                    () -> other.begin().deleteRange(table, Range.all()));
        }
    }

    @Test
    void theLargestKeyAndValueFitThroughTheSmallestBudgets() {
        byte[] key = noise(1, 8 * KIB);
        byte[] value = noise(2, 64 * MIB);
        store.put(store.table("raw"), key, value);
        reopen();
        assertThat(Arrays.equals(store.get(store.table("raw"), key), value)).isTrue();
    }

    @Test
    void aCallPastALimitIsRefusedAndLeavesTheTransactionUsable() {
        Table<byte[], byte[]> raw = store.table("raw");
        Transaction tx = writing("a");
        assertEachThrows(
                IllegalArgumentException.class,
                () -> tx.put(raw, new byte[8 * KIB + 1], bytes()),
                () -> tx.delete(raw, new byte[8 * KIB + 1]),
                () -> tx.put(raw, bytes(), new byte[64 * MIB + 1]),
                () -> tx.put(table, "\ud800", 1L),
                () -> tx.prepare(new byte[0]),
                () -> tx.prepare(new byte[257]));
        tx.commit();
        assertThat(contents()).containsOnlyKeys("a");
        assertThat(store.first(raw, Range.all())).isNull();
    }

    @Test
    void theWriteThatOverfillsATransactionIsRefusedAndTheRestCommits() {
        reopen(options.maxTransactionBytes(MIB));
        Table<byte[], byte[]> raw = store.table("raw");
        Transaction tx = store.begin();
        tx.put(raw, bytes(1), new byte[600 * KIB]);
        assertThatThrownBy(() -> tx.put(raw, bytes(2), new byte[600 * KIB]))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("maxTransactionBytes");
        tx.put(raw, bytes(3), bytes());
        tx.commit();
        assertThat(keys(store.scan(raw, Range.all()))).containsExactly(bytes(1), bytes(3));
    }

    @Test
    void senselessOptionsAreRefused() {
        assertEachThrows(
                IllegalArgumentException.class,
                () -> Options.builder().cacheBytes(-1).build(),
                () -> Options.builder().writeBufferBytes(0).build(),
                () -> Options.builder().maxLogBytes(0).build(),
                () -> Options.builder().maxTransactionBytes(0).build(),
                () -> Options.builder().checkpointInterval(Duration.ZERO).build(),
                () -> Options.builder().lockTimeout(Duration.ofNanos(-1)).build());
        assertEachThrows(
                NullPointerException.class,
                () -> Options.builder().checkpointInterval(null),
                () -> Options.builder().checkpointPacing(null),
                () -> Options.builder().syncMethod(null),
                () -> Options.builder().lockTimeout(null),
                () -> Options.builder().meterRegistry(null));
    }

    @Test
    void anyPositiveDurationIsValid() {
        for (Duration duration : List.of(Duration.ofNanos(1), ChronoUnit.FOREVER.getDuration())) {
            reopen(options.checkpointInterval(duration).lockTimeout(duration));
            store.update(tx -> tx.put(table, "a", tx.getOrDefault(table, "a", 0L) + 1));
        }
        assertThat(get("a")).isEqualTo(2);
    }

    @Test
    void aReadOnlyStoreRefusesEveryWrite() {
        writing("b").prepare(bytes(1));
        reopen(options.readOnly(true));
        assertEachThrows(
                IllegalStateException.class,
                () -> put("a", 1),
                () -> store.delete(table, "a"),
                () -> store.update(tx -> tx.deleteRange(table, Range.all())),
                () -> writing("a").commit(),
                () -> store.table("new"),
                () -> store.dropTable(TABLE),
                () -> store.prepared().get(0).commit(),
                store::checkpoint,
                store::compact);
        assertThat(store.prepared()).hasSize(1);
    }

    private static void assertEachThrows(Class<? extends Throwable> type, ThrowingCallable... calls) {
        for (int i = 0; i < calls.length; i++) {
            assertThatThrownBy(calls[i], "call %d", i + 1).isInstanceOf(type);
        }
    }
}
