package io.gangway.engine.commit;

import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codecs;
import io.gangway.Durability;
import io.gangway.StoreFailedException;
import io.gangway.TestStores;
import io.gangway.engine.Engine;
import io.gangway.engine.common.Keys;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.state.StoreState;
import io.gangway.testing.Batches;
import io.gangway.testing.Quiet;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import io.gangway.wal.core.Reservation;
import java.io.IOException;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The turns of the commit path that users' calls reach only by a race, or by running out of memory. */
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
        engine.log().tryAppend(bytes(), Reservation.NONE);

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

    private void commit(Commit commit) {
        engine.committer().commit(commit, Durability.SYNC);
    }
}
