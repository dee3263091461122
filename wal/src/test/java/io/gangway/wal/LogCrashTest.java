package io.gangway.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.io.Call;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.Survival;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever happens at whichever call, the log holds a prefix of what was appended, with all that was synced. */
class LogCrashTest {
    private static final int[] LENGTHS = {0, 30, 30, 700, 700, 5000, 20_000, 130_000};

    /** What one user of a log has been promised. */
    private static final class Promises {
        private final List<ByteBuffer> appended = new ArrayList<>();
        private long durableLsn;
        private long neededLsn = 1;

        Promises copy() {
            Promises copy = new Promises();
            copy.appended.addAll(appended);
            copy.durableLsn = durableLsn;
            copy.neededLsn = neededLsn;
            return copy;
        }

        /** Recovers the log and checks it, after which all that it holds is promised; then does some work. */
        void use(SimulatedDisk disk, SyncMethod method, long seed, int steps) throws IOException {
            try (StandaloneLog log = Logs.open(disk, method)) {
                assertThat(log.firstLsn()).isLessThanOrEqualTo(neededLsn);
                assertThat(log.lastLsn()).isBetween(durableLsn, (long) appended.size());
                durableLsn = log.lastLsn();
                appended.subList((int) durableLsn, appended.size()).clear();
                assertThat(Logs.read(log, log.firstLsn()))
                        .isEqualTo(appended.subList((int) log.firstLsn() - 1, appended.size()));
                SplittableRandom random = new SplittableRandom(seed);
                for (int i = 0; i < steps; i++) {
                    step(log, random);
                }
            }
            durableLsn = appended.size();
        }

        private void step(StandaloneLog log, SplittableRandom random) throws IOException {
            ByteBuffer record = Logs.record(random.nextLong(), LENGTHS[random.nextInt(LENGTHS.length)]);
            long lsn = log.append(record.duplicate());
            appended.add(record);
            if (random.nextBoolean()) {
                log.sync(lsn);
                durableLsn = lsn;
            }
            if (random.nextInt(4) == 0) {
                log.log().step();
            }
            if (random.nextInt(5) == 0) {
                neededLsn = durableLsn + 1;
                log.discardBefore(neededLsn);
            }
        }

        /** Checks a crash image, and that work can go on from it. */
        void check(SimulatedDisk image, String what) {
            try {
                Promises next = copy();
                next.use(image, SyncMethod.FDATASYNC, what.hashCode(), 1);
                next.use(image, SyncMethod.FDATASYNC, 0, 0);
            } catch (IOException | AssertionError e) {
                throw new AssertionError("After " + what, e);
            }
        }

        void useWithAPowerCutAtEachCall(SimulatedDisk disk, SyncMethod method, long seed, int steps)
                throws IOException {
            disk.faults().beforeEachCall(call -> {
                if (call.isChange()) {
                    check(disk.afterPowerCut(seed + call.number()), "a power cut at " + call + ", seed " + seed);
                }
            });
            use(disk, method, seed, steps);
            check(disk.afterPowerCut(Survival.NOTHING, 0), "a close");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aPowerCutAtAnyCallLosesNothing(SyncMethod method) throws IOException {
        for (int seed = 0; seed < 2; seed++) {
            SimulatedDisk disk = new SimulatedDisk(seed);
            if (seed == 1) {
                disk.faults().shortenTransfers();
            }
            new Promises().useWithAPowerCutAtEachCall(disk, method, 1000L * seed + method.ordinal(), 40);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aKillAtAnyCallAndAPowerCutInItsRecoveryLoseNothing(SyncMethod method) throws IOException {
        SimulatedDisk disk = new SimulatedDisk();
        Promises promises = new Promises();
        disk.faults().beforeEachCall(call -> {
            try {
                if (call.isChange()) {
                    promises.copy().useWithAPowerCutAtEachCall(disk.afterKill(), method, 100 * call.number(), 0);
                }
            } catch (IOException | AssertionError e) {
                throw new AssertionError("After a kill at " + call, e);
            }
        });
        promises.use(disk, method, method.ordinal(), 16);
    }

    @ParameterizedTest
    @EnumSource
    void anyCallMayFailAndReopeningMendsIt(SyncMethod method) throws IOException {
        SimulatedDisk healthy = new SimulatedDisk();
        new Promises().use(healthy, method, 7, 16);
        for (long number = 0; number < healthy.faults().calls(); number++) {
            long failing = number;
            SimulatedDisk disk = new SimulatedDisk(failing);
            Promises promises = new Promises();
            if (failing % 3 == 0) {
                disk.faults().failFrom(call -> call.number() == failing);
            } else {
                disk.faults().failOnce(call -> call.number() == failing);
            }
            try {
                promises.use(disk, method, 7, 16);
            } catch (IOException e) {
                assertThat(e).hasStackTraceContaining("simulated");
            }
            assertThat(disk.openFiles()).isZero();
            disk.faults().heal();
            promises.use(disk, method, failing, 1);
            promises.check(disk.afterPowerCut(Survival.NOTHING, 0), "a failure of call " + failing);
        }
    }

    @Test
    void discardingTheRemainsOfACutRecordNeverHidesTheOneThatTookItsLsn() throws IOException {
        SimulatedDisk disk = new SimulatedDisk();
        List<SimulatedDisk> cut = new ArrayList<>();
        try (WriteAheadLog log = Logs.open(disk)) {
            disk.faults().beforeEachCall(call -> {
                if (call.is(Call.Kind.WRITE, "4.log")) {
                    cut.add(disk.afterKill());
                }
            });
            Logs.flush(log, 4 * Logs.SEGMENT_BYTES);
        }
        try (WriteAheadLog log = Logs.open(cut.get(0))) {
            Logs.flush(log, 10);
            List<Long> firstLsns = new ArrayList<>();
            cut.get(0).faults().beforeEachCall(call -> firstLsns.add(log.firstLsn()));
            log.discardBefore(1);
            assertThat(firstLsns).containsOnly(1L);
        }
    }

    @Test
    void aFailedSyncIsNeverTriedAgain() throws IOException {
        SimulatedDisk disk = new SimulatedDisk();
        WriteAheadLog log = Logs.open(disk);
        disk.faults().failOnce(Call::isSync);
        assertThatIOException().isThrownBy(() -> Logs.flush(log, 10));
        long calls = disk.faults().calls();
        assertThatIOException().isThrownBy(() -> log.sync(1));
        assertThatIOException().isThrownBy(() -> log.append(Logs.record(0, 1)));
        assertThatIOException().isThrownBy(log::close);
        assertThat(log.durableLsn()).isZero();
        assertThat(disk.faults().calls()).isEqualTo(calls);
    }

    @Test
    void aLogWhoseSyncsDoNothingFailsTheseChecks() {
        SimulatedDisk disk = new SimulatedDisk();
        disk.faults().skipSyncs(call -> call.is(Call.Kind.SYNC, ".log"));
        assertThatThrownBy(() -> new Promises().useWithAPowerCutAtEachCall(disk, SyncMethod.FDATASYNC, 0, 40))
                .hasMessageContaining("After a power cut");
    }

    @Test
    void directFallsBackWhereItIsRefusedOrNeedsLargerBlocks() throws IOException {
        SimulatedDisk refusing = new SimulatedDisk();
        refusing.faults().refuseDirect();
        assertThat(methodInUse(refusing)).isEqualTo(SyncMethod.DSYNC);
        for (int alignment : new int[] {512, 4096, 16_384}) {
            SimulatedDisk disk = new SimulatedDisk();
            disk.faults().alignDirectTo(alignment);
            assertThat(methodInUse(disk)).isEqualTo(alignment > 4096 ? SyncMethod.DSYNC : SyncMethod.DIRECT);
        }
    }

    private static SyncMethod methodInUse(SimulatedDisk disk) throws IOException {
        try (StandaloneLog log = Logs.open(disk, SyncMethod.DIRECT)) {
            assertThat(Logs.flush(log, 100, 70_000)).isEqualTo(Logs.recover(disk.afterPowerCut(Survival.NOTHING, 0)));
            return log.log().syncMethod();
        }
    }
}
