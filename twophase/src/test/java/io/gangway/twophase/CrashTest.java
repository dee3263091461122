package io.gangway.twophase;

import static io.gangway.twophase.Fixture.assertCode;
import static io.gangway.twophase.TestXid.xid;
import static javax.transaction.xa.XAException.XAER_RMFAIL;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.ConflictException;
import io.gangway.DiskFullException;
import io.gangway.Options;
import io.gangway.Range;
import io.gangway.StoreException;
import io.gangway.StoreFailedException;
import io.gangway.Transaction;
import io.gangway.io.Call;
import io.gangway.io.SimulatedDisk;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Power cuts and I/O errors at every I/O call in the life of a branch that writes two keys. */
class CrashTest {
    private static final Xid A = xid("a");
    private static final int CUTS_PER_CALL = 3;

    /** The stages that follow each other, as a restarted store shows them. */
    private static final Map<String, List<String>> LIVES = Map.of(
            "commit", List.of("absent", "PREPARED", "PREPARED", "written"),
            "rollback", List.of("absent", "PREPARED", "PREPARED", "absent"),
            "forceCommit", List.of("absent", "PREPARED", "PREPARED", "FORCED_COMMIT", "FORCED_COMMIT", "written"),
            "forceRollback", List.of("absent", "PREPARED", "PREPARED", "FORCED_ROLLBACK", "FORCED_ROLLBACK", "absent"),
            "onePhase", List.of("absent", "written"));

    private Fixture f = new Fixture();

    @AfterEach
    void close() {
        f.close();
    }

    static Set<String> lives() {
        return LIVES.keySet();
    }

    private List<Fixture.XaCall> steps(String life) {
        Fixture.XaCall prepare = () -> f.xa.prepare(A);
        Fixture.XaCall checkpoint = () -> f.store.checkpoint();
        Fixture.XaCall forget = () -> f.xa.forget(A);
        return switch (life) {
            case "commit" -> List.of(prepare, checkpoint, () -> f.xa.commit(A, false));
            case "rollback" -> List.of(prepare, checkpoint, () -> f.xa.rollback(A));
            case "forceCommit" ->
                List.of(prepare, checkpoint, () -> f.manager.forceCommit(A, "why"), checkpoint, forget);
            case "forceRollback" ->
                List.of(prepare, checkpoint, () -> f.manager.forceRollback(A, "why"), checkpoint, forget);
            default -> List.of(() -> f.xa.commit(A, true));
        };
    }

    /** Names the stage, having checked that it is whole: both keys or neither, and a prepared branch can commit. */
    private String stage() throws XAException {
        List<InDoubtBranch> doubts = f.manager.inDoubt();
        assertThat(f.get("y")).isEqualTo(f.get("x"));
        if (doubts.isEmpty()) {
            return f.get("x") == null ? "absent" : "written";
        }
        InDoubtBranch.State state = doubts.get(0).state();
        assertThat(f.get("x")).isEqualTo(state == InDoubtBranch.State.FORCED_COMMIT ? 1L : null);
        if (state == InDoubtBranch.State.PREPARED) {
            f.xa.commit(A, false);
            assertThat(List.of(f.get("x"), f.get("y"))).containsOnly(1L);
        }
        return state.name();
    }

    private record Cut(SimulatedDisk image, String where, List<String> allowed) {}

    @ParameterizedTest
    @MethodSource("lives")
    void aPowerCutAtAnyCallLeavesTheStageBeforeOrAfterAndAStepThatReturnedStays(String life) throws XAException {
        List<String> stages = LIVES.get(life);
        List<Cut> cuts = new ArrayList<>();
        SimulatedDisk disk = f.disk;
        f.write(A, "x", "y");
        for (int step = 0; step < stages.size() - 1; step++) {
            List<String> either = stages.subList(step, step + 2);
            disk.faults().beforeEachCall(call -> cut(disk, call.toString(), either, cuts));
            steps(life).get(step).run();
            cut(disk, "after step " + step, either.subList(1, 2), cuts);
        }
        disk.faults().beforeEachCall(call -> {});

        assertThat(cuts).hasSizeGreaterThan(2 * CUTS_PER_CALL * (stages.size() - 1));
        for (Cut cut : cuts) {
            f = f.reopenOn(cut.image());
            assertThat(stage()).as(cut.where()).isIn(cut.allowed());
        }
    }

    private static void cut(SimulatedDisk disk, String where, List<String> allowed, List<Cut> cuts) {
        for (int i = 0; i < CUTS_PER_CALL; i++) {
            int seed = cuts.size();
            cuts.add(new Cut(disk.afterPowerCut(seed), where + ", seed " + seed, allowed));
        }
    }

    @ParameterizedTest
    @MethodSource("lives")
    void anIoErrorAtAnyCallIsReportedAsAFaultAndNeverAsAnOutcome(String life) throws XAException {
        List<String> stages = LIVES.get(life);
        for (int offset = 0; ; offset++) {
            f.write(A, "x", "y");
            long failing = f.disk.faults().calls() + offset;
            f.disk.faults().failFrom(call -> call.number() >= failing);
            int done = 0;
            try {
                for (Fixture.XaCall step : steps(life)) {
                    step.run();
                    done++;
                }
            } catch (XAException e) {
                assertThat(e.errorCode).as(e.getMessage()).isEqualTo(XAER_RMFAIL);
            } catch (StoreException e) {
                assertThat(f.disk.faults().failures()).isPositive();
            }
            if (f.disk.faults().failures() == 0) {
                assertThat(offset).isPositive();
                return;
            }
            f = f.reopenOn(f.disk.afterPowerCut(offset));
            assertThat(stage()).as("call %d", offset).isIn(stages.subList(done, Math.min(done + 2, stages.size())));
            f.close();
            f = new Fixture();
        }
    }

    @Test
    void aFailedStoreIsUnavailableToEveryCallAndKeepsItsBranchInDoubt() throws XAException {
        f.prepare(A, "x", "y");
        f.write(xid("late"), "z");
        f.disk.faults().failFrom(Call::isChange);

        assertThat(assertCode(XAER_RMFAIL, () -> f.xa.commit(A, false))).hasCauseInstanceOf(StoreFailedException.class);

        assertCode(XAER_RMFAIL, () -> f.xa.commit(A, false));
        assertCode(XAER_RMFAIL, () -> f.xa.rollback(A));
        assertCode(XAER_RMFAIL, f::recover);
        assertCode(XAER_RMFAIL, () -> f.xa.start(xid("new"), TMNOFLAGS));
        assertCode(XA_RBROLLBACK, () -> f.xa.commit(xid("late"), true));
        assertThat(f.manager.inDoubt()).hasSize(1);
        f = f.afterPowerCut();
        assertThat(stage()).isEqualTo("PREPARED");
    }

    @Test
    void aFullDiskRefusesPhaseOneAndStillTakesOutcomes() throws XAException {
        f.prepare(A, "x", "y");
        f.prepare(xid("forced"), "z");
        f.disk.leaveFree(0);
        XaConnection big = f.started(xid("big"));
        big.put(f.store.table("accounts"), new byte[1], new byte[32 << 20]);
        big.xaResource().end(xid("big"), TMSUCCESS);

        assertThat(assertCode(XA_RBROLLBACK, () -> f.xa.prepare(xid("big"))))
                .hasCauseInstanceOf(DiskFullException.class);

        f.xa.commit(A, false);
        f.manager.forceRollback(xid("forced"), "why");
        f.xa.forget(xid("forced"));
        f = f.afterPowerCut();
        assertThat(stage()).isEqualTo("written");
    }

    @Test
    void aRecoveredBranchKeepsItsLocksItsTimeAndItsReason() throws XAException {
        f.prepare(A, "x");
        f.clock.advance(Duration.ofSeconds(1));
        f.prepare(xid("forced"), "y");
        f.manager.forceCommit(xid("forced"), "the manager's log is lost ✓");
        List<InDoubtBranch> before = f.manager.inDoubt();

        f = f.reopenOn(f.disk.afterPowerCut(1), Options.builder().lockTimeout(Duration.ofNanos(1)));

        assertThat(f.manager.inDoubt()).isEqualTo(before);
        assertThat(before.get(1).reason()).isEqualTo("the manager's log is lost ✓");
        assertThatThrownBy(() -> f.store.put(f.table, "x", 2L)).isInstanceOf(ConflictException.class);
        f.store.put(f.table, "y", 2L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReusedXidNeverPicksUpAnEarlierBranchesWrites(boolean checkpoint) throws XAException {
        f.write(A, "never prepared");
        f.xa.rollback(A);
        f.prepare(A, "rolled back");
        if (checkpoint) {
            f.store.checkpoint();
        }
        f.xa.rollback(A);
        f.prepare(A, "forced back");
        f.manager.forceRollback(A, "why");
        f.xa.forget(A);
        f.prepare(A, "kept");
        f = f.afterPowerCut();

        f.xa.commit(A, false);

        assertThat(f.store.scan(f.table, Range.all()).stream()).containsExactly(Map.entry("kept", 1L));
    }

    @Test
    void aOnePhaseCommitThatAFailureRefusesWhileItWaitsIsARollback() throws Exception {
        f.close();
        f = Fixture.patient();
        f.write(A, "x");
        Transaction holder = f.store.begin();
        holder.getForUpdate(f.table, "x");
        FutureTask<Integer> commit = Fixture.blocked(() -> Fixture.codeOf(() -> f.xa.commit(A, true)));
        f.disk.faults().failFrom(Call::isChange);
        assertThatThrownBy(() -> f.store.put(f.table, "y", 1L)).isInstanceOf(StoreFailedException.class);

        holder.close();

        assertThat(commit.get()).isEqualTo(XA_RBROLLBACK);
    }

    @Test
    void aOnePhaseCommitIsUnknownOnlyIfItReachedTheLogOnWhicheverConnection() throws XAException {
        f.write(xid("refused"), "y");
        f.write(A, "x");
        f.disk.faults().failFrom(Call::isChange);

        assertCode(XAER_RMFAIL, () -> f.xa.commit(A, true));
        assertCode(XA_RBROLLBACK, () -> f.xa.commit(xid("refused"), true));
    }
}
