package io.gangway.twophase;

import static io.gangway.twophase.Fixture.assertCode;
import static io.gangway.twophase.Fixture.blocked;
import static io.gangway.twophase.Fixture.codeOf;
import static io.gangway.twophase.TestXid.xid;
import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static javax.transaction.xa.XAResource.XA_RDONLY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codecs;
import io.gangway.ConflictException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ConflictTest {
    private static final Xid A = xid("a");
    private static final Xid B = xid("b");

    private final Fixture f = Fixture.patient();

    @AfterEach
    void close() {
        f.close();
    }

    private void leaveIdleWithAStaleRead(Xid xid) throws XAException {
        f.xa.start(xid, TMNOFLAGS);
        f.connection.put(f.table, "copy", f.connection.getOrDefault(f.table, "key", 0L));
        f.xa.end(xid, TMSUCCESS);
        f.store.put(f.table, "key", 5L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStaleReadIsAPlainRollbackWithTheConflictAsItsCause(boolean onePhase) throws XAException {
        leaveIdleWithAStaleRead(A);

        XAException refusal = assertCode(XA_RBROLLBACK, onePhase ? () -> f.xa.commit(A, true) : () -> f.xa.prepare(A));

        assertThat(refusal).hasCauseInstanceOf(ConflictException.class);
        assertCode(XAER_NOTA, () -> f.xa.rollback(A));
        assertThat(f.get("copy")).isNull();
    }

    @Test
    void aDeadlockVictimIsRefusedAgainAtEndAndCommit() throws Exception {
        XaConnection a = f.started(A);
        XaConnection b = f.started(B);
        a.getForUpdate(f.table, "x");
        b.getForUpdate(f.table, "y");
        FutureTask<Long> waiting = blocked(() -> a.getForUpdate(f.table, "y"));

        assertThatThrownBy(() -> b.getForUpdate(f.table, "x")).isInstanceOf(ConflictException.class);

        assertThat(waiting.get()).isNull();
        assertCode(XA_RBROLLBACK, () -> b.xaResource().end(B, TMSUCCESS));
        assertThat(assertCode(XA_RBROLLBACK, () -> f.xa.commit(B, true))).hasCauseInstanceOf(ConflictException.class);
    }

    @Test
    void branchesOfOneGlobalTransactionAreSeparateAndNeverWaitForEachOther() throws XAException {
        f.prepare(xid("global", "1"), "key");
        XaConnection reader = f.started(xid("global", "2"));
        f.write(xid("global", "3"), "key");

        assertThat(reader.get(f.table, "key")).isNull();
        assertThatThrownBy(() -> reader.getForUpdate(f.table, "key")).isInstanceOf(ConflictException.class);
        assertCode(XA_RBROLLBACK, () -> f.xa.prepare(xid("global", "3")));
    }

    @Test
    void aBranchWithoutWritesHoldsItsLocksUntilItVotesReadOnly() throws Exception {
        f.xa.start(A, TMNOFLAGS);
        f.connection.getForUpdate(f.table, "key");
        f.xa.end(A, TMSUCCESS);
        f.write(B, "key");
        FutureTask<Integer> writer = blocked(() -> codeOf(() -> f.xa.commit(B, true)));

        assertThat(f.xa.prepare(A)).isEqualTo(XA_RDONLY);

        assertThat(writer.get()).isZero();
        assertCode(XAER_NOTA, () -> f.xa.commit(A, false));
    }

    @Test
    void aBranchThatWroteAnUnloggedTableIsRefusedAtPrepareAndFreesItsLocks() throws XAException {
        f.xa.start(A, TMNOFLAGS);
        f.connection.getForUpdate(f.table, "key");
        f.connection.put(f.store.unloggedTable("cache", Codecs.STRING, Codecs.LONG), "key", 1L);
        f.xa.end(A, TMSUCCESS);

        assertCode(XA_RBROLLBACK, () -> f.xa.prepare(A));

        f.store.put(f.table, "key", 2L);
        assertThat(f.recover()).isEmpty();
    }

    @Test
    void aRefusedArgumentLeavesTheBranchUsable() throws XAException {
        f.xa.start(A, TMNOFLAGS);
        assertThatIllegalArgumentException().isThrownBy(() -> f.connection.put(f.table, "k".repeat(9000), 1L));
        f.connection.put(f.table, "key", 1L);
        f.xa.end(A, TMSUCCESS);
        f.xa.commit(A, true);

        assertThat(f.get("key")).isEqualTo(1L);
    }

    @Test
    void theLoserOfTwoCommitsHearsOnlyOnceTheOutcomeIsDurable() throws Exception {
        f.prepare(A, "key");
        CompletableFuture<Void> disk = new CompletableFuture<>();
        f.disk.faults().beforeEachCall(call -> disk.join());
        FutureTask<Integer> winner = blocked(() -> codeOf(() -> f.xa.commit(A, false)));
        FutureTask<Integer> loser = blocked(() -> codeOf(() -> f.xa.rollback(A)));

        assertThat(f.recover()).hasSize(1);
        disk.complete(null);

        assertThat(List.of(winner.get(), loser.get())).containsExactly(0, XAER_NOTA);
        assertThat(f.get("key")).isEqualTo(1L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void ofACommitAndARollbackThatRaceExactlyOneWins(boolean onePhase) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(2);
        for (int round = 0; round < 200; round++) {
            String key = "key" + round;
            f.write(A, key);
            if (!onePhase) {
                f.xa.prepare(A);
            }
            CyclicBarrier go = new CyclicBarrier(2);
            Future<Integer> commit = threads.submit(after(go, () -> f.xa.commit(A, onePhase)));
            Future<Integer> rollback = threads.submit(after(go, () -> f.xa.rollback(A)));

            assertThat(List.of(commit.get(), rollback.get())).containsExactlyInAnyOrder(0, XAER_NOTA);
            assertThat(f.get(key)).isEqualTo(commit.get() == 0 ? 1L : null);
        }
        threads.shutdown();
    }

    private static Callable<Integer> after(CyclicBarrier go, Fixture.XaCall call) {
        return () -> {
            go.await();
            return codeOf(call);
        };
    }
}
