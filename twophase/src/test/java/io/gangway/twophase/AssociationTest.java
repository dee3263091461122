package io.gangway.twophase;

import static io.gangway.twophase.Fixture.assertCode;
import static io.gangway.twophase.Fixture.blocked;
import static io.gangway.twophase.Fixture.codeOf;
import static io.gangway.twophase.TestXid.xid;
import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XAER_PROTO;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;
import static javax.transaction.xa.XAResource.TMFAIL;
import static javax.transaction.xa.XAResource.TMJOIN;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMRESUME;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static javax.transaction.xa.XAResource.TMSUSPEND;
import static javax.transaction.xa.XAResource.XA_OK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Cursor;
import io.gangway.Range;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class AssociationTest {
    private static final Xid A = xid("a");
    private static final Xid B = xid("b");

    private final Fixture f = Fixture.patient();

    @AfterEach
    void close() {
        f.close();
    }

    private XaConnection joined(Xid xid) throws XAException {
        XaConnection joined = f.manager.connect();
        joined.xaResource().start(xid, TMJOIN);
        return joined;
    }

    private void assertRefusesWork(XaConnection connection) {
        assertThatIllegalStateException().isThrownBy(() -> connection.put(f.table, "stray", 1L));
        assertThatIllegalStateException().isThrownBy(() -> connection.get(f.table, "stray"));
    }

    @Test
    void aConnectionWorksOnlyWhileItIsActive() throws XAException {
        assertRefusesWork(f.connection);
        f.xa.start(A, TMNOFLAGS);
        f.xa.end(A, TMSUSPEND);
        assertRefusesWork(f.connection);
        f.xa.start(A, TMRESUME);
        f.connection.put(f.table, "key", 1L);
        f.xa.end(A, TMSUCCESS);
        assertRefusesWork(f.connection);
    }

    @Test
    void everyReadAndWriteReachesTheBranch() throws XAException {
        XaConnection c = f.started(A);
        List.of("a", "b", "c", "d", "e").forEach(key -> c.put(f.table, key, 1L));
        c.delete(f.table, "a");
        c.deleteRange(f.table, Range.from("e"));

        assertThat(c.getOrDefault(f.table, "a", 9L)).isEqualTo(9L);
        assertThat(c.getForUpdate(f.table, "b")).isEqualTo(1L);
        assertThat(c.first(f.table, Range.all())).isEqualTo(Map.entry("b", 1L));
        assertThat(c.last(f.table, Range.all())).isEqualTo(Map.entry("d", 1L));
        assertThat(c.scan(f.table, Range.all()).stream().map(Map.Entry::getKey)).containsExactly("b", "c", "d");
        assertThat(c.scanReverse(f.table, Range.all()).stream().map(Map.Entry::getKey))
                .containsExactly("d", "c", "b");
        assertThat(f.get("b")).isNull();
    }

    @Test
    void aCursorRestsWhileItsBranchIsSuspended() throws XAException {
        f.store.put(f.table, "key", 1L);
        f.xa.start(A, TMNOFLAGS);
        try (Cursor<String, Long> cursor = f.connection.scan(f.table, Range.all())) {
            f.xa.end(A, TMSUSPEND);
            f.xa.start(B, TMNOFLAGS);
            assertThatIllegalStateException().isThrownBy(cursor::next);
            f.xa.end(B, TMSUCCESS);
            f.xa.start(A, TMRESUME);
            assertThat(cursor.next()).isTrue();
            f.xa.rollback(A);
            assertThatIllegalStateException().isThrownBy(cursor::key);
        }
    }

    @Test
    void anActiveConnectionTakesNoSecondBranch() throws XAException {
        f.write(B, "key");
        f.xa.start(A, TMNOFLAGS);

        assertCode(XAER_PROTO, () -> f.xa.start(xid("c"), TMNOFLAGS));
        assertCode(XAER_PROTO, () -> f.xa.start(B, TMJOIN));
        assertCode(XAER_PROTO, () -> f.xa.start(A, TMJOIN));
        assertCode(XAER_NOTA, () -> f.xa.rollback(xid("c")));
        f.xa.commit(B, true);
    }

    @Test
    void joinedConnectionsShareOneTransactionUntilTheLastEnds() throws XAException {
        XaConnection first = f.started(A);
        XaConnection second = joined(A);
        first.put(f.table, "key", 1L);
        first.xaResource().end(A, TMSUCCESS);

        assertCode(XAER_PROTO, () -> f.xa.prepare(A));
        assertCode(XAER_PROTO, () -> first.xaResource().end(A, TMSUCCESS));
        assertRefusesWork(first);
        assertThat(second.get(f.table, "key")).isEqualTo(1L);
        second.xaResource().end(A, TMSUCCESS);
        assertThat(f.xa.prepare(A)).isEqualTo(XA_OK);
    }

    @Test
    void aSuspendedAssociationResumesBesideAnActiveOne() throws XAException {
        f.xa.start(A, TMNOFLAGS);
        f.xa.end(A, TMSUSPEND);
        XaConnection other = joined(A);

        assertCode(XAER_PROTO, () -> f.xa.start(A, TMJOIN));
        f.xa.start(A, TMRESUME);
        f.connection.put(f.table, "key", 1L);
        assertThat(other.get(f.table, "key")).isEqualTo(1L);
    }

    @Test
    void joinedConnectionsWorkFromManyThreads() throws Exception {
        f.xa.start(A, TMNOFLAGS);
        Callable<Void> writer = () -> {
            XaConnection own = joined(A);
            for (long i = 0; i < 500; i++) {
                own.put(f.table, own + "/" + i, i);
                assertThat(own.first(f.table, Range.from(own + "/" + i)).getValue())
                        .isEqualTo(i);
            }
            own.xaResource().end(A, TMSUCCESS);
            return null;
        };
        ExecutorService threads = Executors.newFixedThreadPool(4);
        for (Future<Void> done : threads.invokeAll(List.of(writer, writer, writer, writer))) {
            done.get();
        }
        threads.shutdown();
        f.xa.end(A, TMSUCCESS);
        f.xa.commit(A, true);

        assertThat(f.store.scan(f.table, Range.all()).stream()).hasSize(2000);
    }

    @Test
    void joiningDoesNotWaitForAConnectionThatWaitsForALock() throws Exception {
        f.prepare(B, "key");
        XaConnection waiting = f.started(A);
        FutureTask<Long> read = blocked(() -> waiting.getForUpdate(f.table, "key"));

        joined(A).xaResource().end(A, TMSUCCESS);

        assertThat(read).isNotDone();
        f.xa.commit(B, false);
        assertThat(read.get()).isEqualTo(1L);
    }

    @Test
    void aRollbackFromAnotherThreadWakesTheOwnerAndStopsItsWork() throws Exception {
        f.prepare(B, "key");
        XaConnection owner = f.started(A);
        FutureTask<Long> read = blocked(() -> owner.getForUpdate(f.table, "key"));

        f.xa.rollback(A);

        assertThatThrownBy(read::get).hasCauseInstanceOf(RuntimeException.class);
        assertRefusesWork(owner);
        owner.xaResource().start(xid("next"), TMNOFLAGS);
        assertThat(owner.get(f.table, "key")).isNull();
    }

    @Test
    void aRollbackWakesAPrepareThatWaitsForALock() throws Exception {
        f.prepare(B, "key");
        f.write(A, "key");
        FutureTask<Integer> prepare = blocked(() -> codeOf(() -> f.xa.prepare(A)));

        f.xa.rollback(A);

        assertThat(prepare.get()).isEqualTo(XAER_NOTA);
        assertThat(f.recover()).containsExactly(BranchId.of(B));
    }

    @Test
    void endingADoomedBranchReportsItAndFreesTheConnection() throws XAException {
        for (int flag : new int[] {TMSUCCESS, TMSUSPEND}) {
            f.xa.start(A, TMNOFLAGS);
            joined(A).xaResource().end(A, TMFAIL);

            assertRefusesWork(f.connection);
            assertCode(XA_RBROLLBACK, () -> f.xa.end(A, flag));
            f.write(B, "key");
            f.xa.commit(B, true);
            assertCode(XA_RBROLLBACK, () -> f.xa.prepare(A));
        }
    }

    @Test
    void aClosedConnectionRefusesWorkButFinishesBranches() throws XAException {
        f.xa.start(A, TMNOFLAGS);
        f.connection.put(f.table, "key", 1L);
        f.connection.close();

        assertRefusesWork(f.connection);
        f.xa.end(A, TMSUCCESS);
        f.xa.prepare(A);
        assertThat(f.recover()).hasSize(1);
        f.xa.commit(A, false);
        assertThat(f.get("key")).isEqualTo(1L);
        assertCode(XAER_PROTO, () -> f.xa.start(B, TMNOFLAGS));
    }

    @Test
    void resourcesOfOneStoreAreTheSameResourceManagerEvenAfterClose() throws XAException {
        XAResource sibling = f.manager.connect().xaResource();
        f.close();
        try (Fixture other = new Fixture()) {
            assertThat(f.xa.isSameRM(sibling)).isTrue();
            assertThat(f.xa.isSameRM(other.xa)).isFalse();
            assertThat(f.xa.isSameRM(null)).isFalse();
            assertThat(f.xa).isNotInstanceOf(Serializable.class);
        }
    }
}
