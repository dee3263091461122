package io.gangway.twophase;

import static io.gangway.twophase.Fixture.assertCode;
import static io.gangway.twophase.TestXid.xid;
import static javax.transaction.xa.XAException.XAER_INVAL;
import static javax.transaction.xa.XAResource.TMENDRSCAN;
import static javax.transaction.xa.XAResource.TMFAIL;
import static javax.transaction.xa.XAResource.TMJOIN;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMONEPHASE;
import static javax.transaction.xa.XAResource.TMRESUME;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static javax.transaction.xa.XAResource.TMSUSPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import io.gangway.Transaction;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ArgumentsTest {
    private static final Xid A = xid("a");

    private Fixture f = new Fixture();

    @AfterEach
    void close() {
        f.close();
    }

    static Stream<Xid> badXids() {
        return Stream.of(
                null,
                new TestXid(-1, new byte[1], new byte[1]),
                new TestXid(1, new byte[0], new byte[1]),
                new TestXid(1, new byte[65], new byte[1]),
                new TestXid(1, new byte[1], new byte[65]),
                new TestXid(1, null, new byte[1]),
                new TestXid(1, new byte[1], null));
    }

    @ParameterizedTest
    @MethodSource("badXids")
    void everyCallRefusesABadXid(Xid bad) {
        assertCode(XAER_INVAL, () -> f.xa.start(bad, TMNOFLAGS));
        assertCode(XAER_INVAL, () -> f.xa.end(bad, TMSUCCESS));
        assertCode(XAER_INVAL, () -> f.xa.prepare(bad));
        assertCode(XAER_INVAL, () -> f.xa.commit(bad, true));
        assertCode(XAER_INVAL, () -> f.xa.commit(bad, false));
        assertCode(XAER_INVAL, () -> f.xa.rollback(bad));
        assertCode(XAER_INVAL, () -> f.xa.forget(bad));
    }

    @Test
    void unknownAndClashingFlagsChangeNothing() throws XAException {
        for (int flags : new int[] {TMJOIN | TMRESUME, TMSUCCESS, TMONEPHASE, 1, -1}) {
            assertCode(XAER_INVAL, () -> f.xa.start(A, flags));
            assertCode(XAER_INVAL, () -> f.xa.recover(flags));
        }
        f.xa.start(A, TMNOFLAGS);
        for (int flags : new int[] {TMNOFLAGS, TMSUCCESS | TMFAIL, TMSUSPEND | TMSUCCESS, TMJOIN, -1}) {
            assertCode(XAER_INVAL, () -> f.xa.end(A, flags));
        }
        f.xa.end(A, TMSUCCESS);
    }

    @Test
    void xidsThatDifferInAnyWayAreDifferentBranchesAcrossACrash() throws XAException {
        byte[] full = new byte[64];
        Arrays.fill(full, (byte) 0xff);
        List<Xid> xids = List.of(
                new TestXid(0, new byte[] {0}, new byte[0]),
                new TestXid(0, new byte[] {0}, new byte[] {0}),
                new TestXid(0, new byte[] {0, 0}, new byte[0]),
                new TestXid(Integer.MIN_VALUE, new byte[] {0}, new byte[0]),
                new TestXid(Integer.MAX_VALUE, full, full));
        for (Xid xid : xids) {
            f.prepare(xid, "key" + xids.indexOf(xid));
        }
        f = f.afterPowerCut();

        assertThat(f.recover().stream().map(ArgumentsTest::parts))
                .containsExactlyInAnyOrderElementsOf(
                        xids.stream().map(ArgumentsTest::parts).toList());
        assertThat(f.recover()).allMatch(xid -> BranchId.parse(xid.toString()).equals(xid));
    }

    private static String parts(Xid xid) {
        return xid.getFormatId()
                + Arrays.toString(xid.getGlobalTransactionId())
                + Arrays.toString(xid.getBranchQualifier());
    }

    @Test
    void changingAnXidsArraysDoesNotChangeItsBranch() throws XAException {
        Xid reused = xid("a");
        f.prepare(reused, "key");
        reused.getGlobalTransactionId()[0]++;
        f.recover().get(0).getGlobalTransactionId()[0]++;

        f.xa.commit(xid("a"), false);

        assertThat(f.get("key")).isEqualTo(1L);
    }

    @Test
    void recoverListsEverythingAtTheStartOfAScanAndNothingLater() throws XAException {
        f.prepare(A, "key");

        assertThat(f.xa.recover(TMSTARTRSCAN)).hasSize(1);
        assertThat(f.xa.recover(TMNOFLAGS)).isEmpty();
        assertThat(f.xa.recover(TMENDRSCAN)).isEmpty();
        assertThat(f.xa.recover(TMSTARTRSCAN | TMENDRSCAN)).hasSize(1);
    }

    @Test
    void branchesAndTheStoresOwnPreparedTransactionsAreApart() throws XAException {
        Transaction own = f.store.begin();
        own.put(f.table, "own", 1L);
        own.prepare(BranchId.of(A).bytes());
        f.prepare(A, "key");
        f = f.afterPowerCut();

        f.xa.rollback(A);

        assertThat(f.recover()).isEmpty();
        assertThat(f.store.prepared()).hasSize(1);
    }

    @Test
    void forcingNeedsAPreparedBranchAndAReason() throws XAException {
        assertThatIllegalArgumentException().isThrownBy(() -> f.manager.forceCommit(A, "unknown"));
        f.write(A, "key");
        assertThatIllegalStateException().isThrownBy(() -> f.manager.forceCommit(A, "not prepared"));
        f.xa.prepare(A);
        assertThatIllegalArgumentException().isThrownBy(() -> f.manager.forceCommit(A, " "));
        assertThatIllegalArgumentException().isThrownBy(() -> f.manager.forceCommit(A, "é".repeat(1001)));
        assertThatNullPointerException().isThrownBy(() -> f.manager.forceCommit(A, null));
        f.manager.forceRollback(A, "é".repeat(1000));
        assertThatIllegalStateException().isThrownBy(() -> f.manager.forceCommit(A, "again"));

        assertThat(f.get("key")).isNull();
    }
}
