package io.gangway.engine.state;

import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.PreparedTransaction;
import io.gangway.StoreFailedException;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.engine.record.PreparedId;
import io.gangway.engine.record.PreparedState;
import io.gangway.engine.record.StoreRecord;
import io.gangway.io.Call.Kind;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.lang.ref.WeakReference;
import org.junit.jupiter.api.Test;

/** Tables and prepared transactions change when a record is applied, but users learn of it only once it is durable. */
class PendingChangesTest extends StoreFixture {
    @Test
    void aTableIsNeitherListedNorHandedOutBeforeItsCreationIsDurable() {
        Task<Void> creation = whileItsFlushIsHeld(() -> store.table("new"));

        assertThat(store.tableNames()).containsExactly(TABLE);
        Task<Table<byte[], byte[]>> second = Task.call(() -> store.table("new")).blocked();
        release();
        creation.join();
        store.put(second.join(), bytes(1), bytes(2));
        assertThat(store.tableNames()).containsExactly(TABLE, "new");
    }

    @Test
    void aTableStaysListedAndASecondDropWaitsUntilTheDropIsDurable() {
        Task<Void> drop = whileItsFlushIsHeld(() -> store.dropTable(TABLE));

        assertThat(store.tableNames()).containsExactly(TABLE);
        Task<Void> second = Task.run(() -> store.dropTable(TABLE)).blocked();
        release();
        drop.join();
        second.join();
        assertThat(store.tableNames()).isEmpty();
    }

    @Test
    void aTableWhoseCreationCouldNotBeFlushedIsNeverHandedOut() {
        disk.faults().failOnce(call -> call.is(Kind.SYNC, ".log"));

        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(() -> store.table("new")).isInstanceOf(StoreFailedException.class);
        }
        assertThat(store.tableNames()).containsExactly(TABLE);
    }

    @Test
    void aTransactionIsListedFromItsDurablePrepareToItsDurableOutcome() {
        Task<Void> prepare = whileItsFlushIsHeld(() -> writing("a").prepare(bytes(1)));
        assertThat(store.prepared()).isEmpty();
        release();
        prepare.join();
        PreparedTransaction listed = store.prepared().get(0);

        Task<Void> outcome = whileItsFlushIsHeld(listed::commit);

        assertThat(store.prepared()).containsExactly(listed);
        release();
        outcome.join();
        assertThat(store.prepared()).isEmpty();
    }

    @Test
    void anOldHandleCannotResolveALaterTransactionWithTheSameId() {
        PreparedTransaction old = writing("a").prepare(bytes(1));
        old.rollback();
        PreparedTransaction later = writing("b").prepare(bytes(1));

        assertThatIllegalStateException().isThrownBy(old::commit);

        assertThat(store.prepared()).containsExactly(later).doesNotContain(old);
        assertThat(contents()).isEmpty();
    }

    @Test
    void aResolvedTransactionIsNotKeptInMemory() {
        writing("a").prepare(bytes(1));
        PreparedId id = new PreparedId(PreparedId.Space.USER, bytes(1));
        WeakReference<PreparedState> kept =
                new WeakReference<>(TestStores.engine(store).state().prepared().find(id));

        store.prepared().get(0).commit();

        System.gc();
        assertThat(kept.get()).isNull();
    }

    @Test
    void onlyTheNextRecordCanBeAppliedAndOnlyUnderTheCommitLock() {
        StoreState state = TestStores.engine(store).state();
        StoreRecord record = StoreRecord.decode(bytes());
        long last = state.marks().applied();

        assertThatThrownBy(() -> state.apply(last + 1, record)).isInstanceOf(IllegalMonitorStateException.class);
        state.lock.lock();
        try {
            assertThatIllegalStateException().isThrownBy(() -> state.apply(last, record));
            assertThatIllegalStateException().isThrownBy(() -> state.apply(last + 2, record));
        } finally {
            state.lock.unlock();
        }
    }

    private Task<Void> whileItsFlushIsHeld(Runnable change) {
        holdFlushes();
        Task<Void> task = Task.run(change);
        awaitHeldCall();
        return task;
    }
}
