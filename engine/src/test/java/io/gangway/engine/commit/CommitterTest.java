package io.gangway.engine.commit;

import static io.gangway.testing.Bytes.MIB;
import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codecs;
import io.gangway.ConflictException;
import io.gangway.Durability;
import io.gangway.Options;
import io.gangway.Store;
import io.gangway.StoreFailedException;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.engine.Engine;
import io.gangway.engine.common.Keys;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.state.StoreState;
import io.gangway.io.Environment;
import io.gangway.io.SteppedClock;
import io.gangway.testing.Batches;
import io.gangway.testing.Quiet;
import io.gangway.testing.Rows;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import io.gangway.wal.core.Log;
import io.gangway.wal.core.Payload;
import io.gangway.wal.core.Reservation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The rare branches of the commit path. */
@ExtendWith(Quiet.class)
class CommitterTest extends StoreFixture {
    private final StoreRecord record = StoreRecord.decode(
            new Batches().put(Batches.key("a"), Codecs.LONG.encode(1L)).build());
    private Engine engine;
    private Lifecycle transaction;

    @BeforeEach
    void begin() {
        engine = TestStores.engine(store);
        transaction = Lifecycle.writeOnly(engine.state());
    }

    @Test
    void aTransactionThatAnotherThreadHasJustRolledBackIsNotCommitted() {
        Commit commit = new Commit(record, transaction);
        transaction.close();

        assertThatIllegalStateException().isThrownBy(() -> commit(commit)).withMessageContaining("rolled back");
        assertThatIllegalStateException().isThrownBy(transaction::submit);
        assertThatIllegalStateException().isThrownBy(transaction::commitWithoutWrites);
        assertThat(contents()).isEmpty();
    }

    @Test
    void anErrorBeforeTheAppendRollsBackAndHarmsNobodyElse() {
        assertThat(transaction.isActive()).isTrue();
        Commit commit = new Commit(record, transaction).onlyIf(() -> {
            throw new StackOverflowError();
        });

        assertThatThrownBy(() -> commit(commit)).isInstanceOf(StackOverflowError.class);

        assertThat(transaction.isActive()).isFalse();
        put("b", 1);
        assertThat(contents()).containsOnlyKeys("b");
    }

    @Test
    void aFailureAfterTheAppendStopsTheStore() throws IOException {
        // A record that bypasses the commit path makes the next one's apply refuse its LSN.
        engine.log().tryAppend(Payload.of(bytes()), Reservation.NONE);

        assertThatThrownBy(() -> commit(new Commit(record, transaction))).isInstanceOf(StoreFailedException.class);

        assertThatThrownBy(engine::checkUsable).isInstanceOf(StoreFailedException.class);
        assertThatThrownBy(() -> commit(new Commit(record, Lifecycle.writeOnly(engine.state())).onlyIf(() -> false)))
                .isInstanceOf(StoreFailedException.class);
        assertThat(get("a")).isNull();
    }

    @Test
    void theTurnIsFreeOnceItsHoldersCommitIsAppliedAndNotOnlyAfterTheFlush() {
        StoreState state = engine.state();
        state.lock.lock();
        state.locks().takeTurn(transaction.owner(), Set.of(Keys.FIRST_USER_TABLE), Batches.key("a"));
        state.lock.unlock();
        Task<Void> waiter = Task.run(() -> put("b", 1)).queued();

        commit(new Commit(record, transaction));

        waiter.join();
        assertThat(contents()).containsOnlyKeys("a", "b");
    }

    @Test
    void aCommitToUnloggedTablesIsVisibleThoughItAsksForNoFlush() {
        Table<String, Long> scratch = scratch();

        store.put(scratch, "waited for", 1L);
        assertThat(store.get(scratch, "waited for")).isEqualTo(1);
        Transaction tx = store.begin();
        tx.put(scratch, "asynchronous", 1L);
        tx.commitAsync().join();
        assertThat(store.get(scratch, "asynchronous")).isEqualTo(1);
    }

    @Test
    void anAsynchronousCommitThatFailsReleasesItsLocks() {
        Transaction tx = reading("read");
        tx.getForUpdate(table, "locked");
        tx.put(table, "locked", 1L);
        put("read", 2);

        assertThatThrownBy(tx.commitAsync()::join).hasCauseInstanceOf(ConflictException.class);

        assertThat(engine.state().views().pins()).isEmpty();
        put("locked", 2);
    }

    @Test
    void deferredCommitsWaitForTheLogOnceItsBacklogIsLarge() {
        Environment unthreaded = new Environment(disk, new SteppedClock(), false);
        try (Store other = TestStores.open(Path.of("/other"), Options.builder().build(), unthreaded)) {
            Log log = TestStores.engine(other).log();

            Rows.of(other, 12, MIB)
                    .write(
                            1,
                            1,
                            () -> assertThat(log.lastLsn() - log.durableLsn()).isLessThanOrEqualTo(9));
        }
    }

    @Test
    void aClosedStoreRefusesEvenADropThatHasNothingToDo() {
        store.close();

        assertThatIllegalStateException().isThrownBy(() -> store.dropTable("absent"));
    }

    private void commit(Commit commit) {
        engine.committer().commit(commit, Durability.SYNC);
    }
}
