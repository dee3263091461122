package io.gangway.transactions;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.MIB;
import static io.gangway.testing.Bytes.bytes;
import static io.gangway.testing.Bytes.noise;
import static io.gangway.testing.Bytes.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gangway.Isolation;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PreparedTest extends StoreFixture {
    private static final byte[] ID = utf8("order-17");

    @Test
    void aPreparedTransactionIsInvisibleUntilItCommits() {
        PreparedTransaction prepared;
        try (Transaction tx = writing("a")) {
            prepared = tx.prepare(ID);
        }
        assertThat(contents()).isEmpty();
        assertThat(store.tableNames()).containsExactly(TABLE);
        prepared.commit();
        assertThat(contents()).containsOnlyKeys("a");
        assertThat(store.prepared()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void itHoldsItsLocksOnWhatItWroteAndReadThroughCheckpointCloseAndCrash(Isolation level) {
        reopen(options.lockTimeout(Duration.ofMillis(1)));
        Transaction tx = store.begin(level);
        tx.put(table, "written", 1L);
        tx.get(table, "read");
        tx.getForUpdate(table, "locked");
        tx.first(table, Range.prefix("scanned"));
        tx.deleteRange(table, Range.prefix("deleted"));
        Instant preparedAt = tx.prepare(ID).preparedAt();
        List<String> claimed = new ArrayList<>(List.of("written", "locked", "deleted1"));
        if (level == Isolation.SERIALIZABLE) {
            claimed.addAll(List.of("read", "scanned1"));
        } else {
            put("read", 1);
        }

        for (Runnable event : List.<Runnable>of(() -> store.checkpoint(), this::crash, this::reopen, this::crash)) {
            event.run();
            for (String key : claimed) {
                assertConflicts(() -> put(key, 2)).hasMessageContainingAll(key, "order-17");
            }
            assertConflicts(() -> store.dropTable(TABLE));
            put("free", 1);
            assertThat(store.prepared().get(0).id()).isEqualTo(ID);
            assertThat(store.prepared().get(0).preparedAt()).isEqualTo(preparedAt);
        }
        store.prepared().get(0).commit();
        put("read", 2);
        assertThat(contents()).containsOnlyKeys("free", "written", "read");
    }

    @Test
    void bothOutcomesAreDurableOnReturn() {
        writing("committed").prepare(bytes(1)).commit();
        crash();
        writing("rolled back").prepare(bytes(2)).rollback();
        crash();
        assertThat(store.prepared()).isEmpty();
        assertThat(contents()).containsOnlyKeys("committed");
    }

    @Test
    void aWriterWaitsForTheOutcome() {
        PreparedTransaction prepared = writing("a").prepare(ID);
        Task<Void> writer = Task.run(() -> put("a", 2)).queued();
        prepared.commit();
        writer.join();
        assertThat(get("a")).isEqualTo(2);
    }

    @Test
    void prepareValidatesWhatWasRead() {
        Transaction tx = reading("a");
        tx.put(table, "b", 1L);
        put("a", 1);
        assertConflicts(() -> tx.prepare(ID));
        assertThat(store.prepared()).isEmpty();
        writing("b").prepare(ID);
    }

    @Test
    void prepareWaitsForPreparedWritersOfWhatItRead() {
        PreparedTransaction writer = writing("a").prepare(ID);
        Transaction tx = reading("a");
        tx.put(table, "b", 1L);
        Task<PreparedTransaction> reader = Task.call(() -> tx.prepare(bytes(2))).queued();
        writer.commit();
        assertConflicts(reader::join);
    }

    @Test
    void preparedReadersShareAKey() {
        for (int i = 0; i < 2; i++) {
            Transaction tx = reading("shared");
            tx.put(table, "own" + i, 1L);
            tx.prepare(bytes(i));
        }
        assertThat(store.prepared()).hasSize(2);
    }

    @Test
    void anIdInUseIsRefusedAndOnceFreeCarriesNothingOver() {
        PreparedTransaction first = writing("first").prepare(ID);
        assertThatIllegalArgumentException().isThrownBy(() -> writing("second").prepare(ID));
        store.checkpoint();
        first.rollback();
        writing("third").prepare(ID);
        assertThatIllegalStateException().isThrownBy(first::commit);
        crash();
        store.prepared().get(0).commit();
        assertThat(contents()).containsOnlyKeys("third");
    }

    @Test
    void theIdIsCopiedInAndOut() {
        byte[] id = noise(1, 256);
        PreparedTransaction prepared = writing("a").prepare(id);
        id[0]++;
        prepared.id()[1]++;
        assertThat(store.prepared().get(0).id()).isEqualTo(noise(1, 256));
    }

    @Test
    void ofTwoRacingOutcomesExactlyOneHappens() {
        for (int i = 0; i < 100; i++) {
            PreparedTransaction prepared = writing("key" + i).prepare(ID);
            Task<Void> commit = Task.run(prepared::commit);
            Task<Void> rollback = Task.run(prepared::rollback);
            boolean committed = catchThrowable(commit::join) == null;
            assertThat(catchThrowable(rollback::join) == null).isNotEqualTo(committed);
            assertThat(get("key" + i) != null).isEqualTo(committed);
        }
    }

    @Test
    void oneInDoubtPinsNoLog() {
        writing("a").prepare(ID);
        Table<byte[], byte[]> raw = store.table("raw");
        for (int i = 0; i < 400; i++) {
            store.put(raw, bytes(), new byte[100 * KIB]);
            assertThat(logBytes()).isLessThanOrEqualTo(16 * MIB);
        }
        crash();
        store.prepared().get(0).commit();
        assertThat(get("a")).isEqualTo(1);
    }
}
