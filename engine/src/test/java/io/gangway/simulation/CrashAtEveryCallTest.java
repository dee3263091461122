package io.gangway.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.testing.Quiet;
import io.gangway.wal.SyncMethod;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each {@link Script}, from creation to close, is crashed before every call that changes the disk. */
@ExtendWith(Quiet.class)
class CrashAtEveryCallTest {
    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"HOLES", "RUNS"})
    void everyCrashOfAScriptKeepsThePromises(Script script) {
        assertThat(new Simulation(0).run(SyncMethod.FDATASYNC, script)).isGreaterThan(100);
    }

    @ParameterizedTest
    @EnumSource(names = {"FSYNC", "DSYNC", "DIRECT"})
    void theOtherSyncMethodsKeepThemToo(SyncMethod method) {
        assertThat(new Simulation(1).run(method, Script.COMMITS)).isGreaterThan(100);
    }

    @Test
    void theScriptOfRoundsIsCrashedOnRootsThatWerePublishedPartWay() {
        RareStates met = new RareStates();
        new Simulation(1, met).run(SyncMethod.FDATASYNC, Script.ROUNDS);
        assertThat(met.timesMet(RareStates.Rare.PART_WAY_ROOT_WITH_PREPARED)).isGreaterThan(20);
    }

    @Test
    void theScriptOfRunsIsCrashedInSpillsSweepsAndADrain() {
        RareStates met = new RareStates();

        new Simulation(1, met).run(SyncMethod.FDATASYNC, Script.RUNS);

        assertThat(List.of(
                        RareStates.Rare.SPILL,
                        RareStates.Rare.PART_WAY_ROOT_WITH_RUNS,
                        RareStates.Rare.LARGE_VALUE_IN_A_RUN,
                        RareStates.Rare.DRAIN))
                .allMatch(state -> met.timesMet(state) > 0);
    }

    @Test
    void theScriptOfHolesIsCrashedWhileItsCompactionSlides() {
        RareStates met = new RareStates();

        new Simulation(1, met).run(SyncMethod.FDATASYNC, Script.HOLES);

        assertThat(met.timesMet(RareStates.Rare.COMPACTION_SLIDES)).isGreaterThan(5);
    }
}
