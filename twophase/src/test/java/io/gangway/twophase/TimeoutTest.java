package io.gangway.twophase;

import static io.gangway.twophase.Fixture.assertCode;
import static io.gangway.twophase.TestXid.xid;
import static javax.transaction.xa.XAException.XAER_INVAL;
import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;
import static javax.transaction.xa.XAException.XA_RBTIMEOUT;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static javax.transaction.xa.XAResource.XA_OK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.time.Duration;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class TimeoutTest {
    private static final Xid A = xid("a");

    private final Fixture f = Fixture.patient();

    @AfterEach
    void close() {
        f.close();
    }

    @Test
    void zeroRestoresTenMinutesAndANegativeTimeoutIsRefused() throws XAException {
        assertThat(f.xa.setTransactionTimeout(30)).isTrue();
        assertCode(XAER_INVAL, () -> f.xa.setTransactionTimeout(-1));
        assertThat(f.xa.getTransactionTimeout()).isEqualTo(30);
        f.xa.setTransactionTimeout(0);
        assertThat(f.xa.getTransactionTimeout()).isEqualTo(600);
    }

    @Test
    void aBranchTimesOutFiveSecondsAfterItsManagerAndFreesItsLocks() throws XAException {
        f.xa.setTransactionTimeout(30);
        f.xa.start(A, TMNOFLAGS);
        f.pass(Duration.ofSeconds(34));
        f.connection.getForUpdate(f.table, "key");

        f.pass(Duration.ofSeconds(1));

        f.store.put(f.table, "key", 2L);
        assertThatIllegalStateException()
                .isThrownBy(() -> f.connection.get(f.table, "key"))
                .withMessageContaining("timeout");
        assertCode(XA_RBTIMEOUT, () -> f.xa.end(A, TMSUCCESS));
        assertCode(XA_RBROLLBACK, () -> f.xa.commit(A, true));
    }

    @Test
    void aTimeoutSetAfterStartAppliesToTheCurrentBranch() throws XAException {
        f.xa.start(A, TMNOFLAGS);
        f.xa.setTransactionTimeout(1);
        f.xa.end(A, TMSUCCESS);

        f.pass(Duration.ofSeconds(6));

        assertCode(XA_RBTIMEOUT, () -> f.xa.prepare(A));
    }

    @Test
    void theLongestTimeoutDoesNotOverflow() throws XAException {
        f.xa.setTransactionTimeout(Integer.MAX_VALUE);
        f.write(A, "key");

        f.pass(Duration.ofDays(365));

        assertThat(f.xa.prepare(A)).isEqualTo(XA_OK);
    }

    @Test
    void aOnePhaseCommitLongAfterTheTimeoutIsStillARollback() throws XAException {
        f.write(A, "key");
        f.pass(Duration.ofHours(1));
        f.pass(Duration.ofHours(1));

        assertCode(XAER_NOTA, () -> f.xa.rollback(A));
        assertCode(XA_RBROLLBACK, () -> f.xa.commit(A, true));
    }
}
