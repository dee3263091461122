package io.gangway.simulation;

import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.TestStores;
import io.gangway.engine.Engine;
import io.gangway.engine.admin.Admin;
import io.gangway.engine.admin.Archives;
import io.gangway.engine.admin.Restoration;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.state.Marks;
import io.gangway.io.Call;
import io.gangway.io.Environment;
import io.gangway.io.Mounts;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.testing.SmallSizes;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * The history of one store and its archive, which lies on a second disk, replayable from a seed. One thread.
 *
 * <p>The archive's disk fails, fills up and loses its power by itself, and both crash at the end of a life. Before
 * every call that changes the archive, the store's disk is taken for lost: the last backup is rolled forward through
 * what a power cut would leave of the archive, and compared with the model.
 */
final class ArchiveSimulation {
    private static final Path ARCHIVE = Path.of("/archives/store").toAbsolutePath();
    private static final Path RESTORED = Path.of("/restored/store").toAbsolutePath();
    private static final int LIVES = 5;
    private static final int STEPS = 30;

    /** What a simulation has reached. */
    enum Met {
        RESTORE_AFTER_A_LOSS,
        RESTORE_TO_A_POSITION,
        RESTORE_TO_A_TIME,
        RESTORED_IN_DOUBT,
        ARCHIVE_FAILED,
        OPENED_WHILE_IT_FAILS,
        CLOSED_WHILE_IT_FAILS,
        LOG_HELD_BACK,
        FILES_PRUNED
    }

    private record Commit(State state, long timeMicros) {}

    private final long seed;
    private final SplittableRandom random;
    private final Writes writes;
    private final Predicate<Call> skippedSyncs;
    private final Map<Met, Long> met;
    private final NavigableMap<Long, Commit> model = new TreeMap<>();
    private Machine machine;
    private SimulatedDisk archiveDisk;
    private Life life;
    private Path backup;
    private SimulatedDisk backupDisk;
    private long backupPosition;
    private int backups;
    private long archived;
    private Runnable crash;
    private boolean troubled;

    /** Kept and thrown later, since the archiver would take what a hook throws for a failure of the disk. */
    private AssertionError violation;

    ArchiveSimulation(long seed, Predicate<Call> skippedSyncs, Map<Met, Long> met) {
        this.seed = seed;
        this.skippedSyncs = skippedSyncs;
        this.met = met;
        random = new SplittableRandom(seed);
        writes = new Writes(random, 24, 0, seed % 4 == 3 ? 200_000 : 3000);
        machine = new Machine(seed, new RareStates());
        archiveDisk = new SimulatedDisk(seed);
    }

    void run() {
        for (int number = 0; number < LIVES; number++) {
            try (Life current = new Life(machine)) {
                life = current;
                live(number == LIVES - 1);
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("Seed " + seed + ", life " + number, violation == null ? e : violation);
            }
            crash.run();
        }
    }

    private void live(boolean isLast) {
        machine.sizes = SmallSizes.draw(random);
        machine.mounts = new Mounts(machine.disk);
        mount(archiveDisk);
        Life.removeBackup(machine.disk);
        crash = null;
        if (backup != null && random.nextInt(4) == 0) {
            archiveDisk.faults().failEach(call -> true);
            troubled = true;
        }
        life.open(Stores.smallOptions().archive(ARCHIVE));
        count(Met.OPENED_WHILE_IT_FAILS, engine().archive().failure() != null);
        model.tailMap(engine().state().marks().applied(), false).clear();
        noteCommit();
        if (backup == null) {
            backUp();
        }
        int[] callsLeft = {isLast ? -1 : random.nextInt(600)};
        machine.disk.faults().beforeEachCall(call -> atCall(call.isChange() && callsLeft[0]-- == 0));
        Workload workload = new Workload(random, writes, false);
        for (int step = 0; step < STEPS && crash == null; step++) {
            machine.clock.advance(Duration.ofMillis(random.nextInt(3)));
            work(workload);
            noteCommit();
            if (crash == null) {
                operate();
            }
            throwViolation();
        }
        if (crash == null) {
            close(isLast);
        }
        archiveDisk.faults().beforeEachCall(call -> {});
        throwViolation();
    }

    private void work(Workload workload) {
        try {
            workload.step(life);
        } catch (StoreException e) {
            if (!troubled || !e.getMessage().contains("its log cannot be erased")) {
                throw e;
            }
        }
    }

    private void operate() {
        int roll = random.nextInt(40);
        if (roll < 18) {
            engine().archive().step();
            count(Met.ARCHIVE_FAILED, engine().archive().failure() != null);
            count(
                    Met.LOG_HELD_BACK,
                    engine().archive().position()
                            < engine().pages().current().manifest().lsn());
        } else if (roll < 22) {
            troubleArchive();
        } else if (roll < 28) {
            heal();
        } else if (roll < 29) {
            backUp();
        } else if (roll < 31 && !troubled && archived >= backupPosition) {
            Environment both =
                    new Environment(new Mounts(backupDisk).mount(ARCHIVE, archiveDisk), machine.clock, false);
            count(Met.FILES_PRUNED, Archives.prune(both, ARCHIVE, backup).files() > 0);
        } else if (roll < 35) {
            restoreToRandomTarget();
        }
    }

    private void troubleArchive() {
        int[] left = {random.nextInt(12)};
        troubled = true;
        switch (random.nextInt(5)) {
            case 0 -> archiveDisk.faults().failOnce(call -> left[0]-- == 0);
            case 1 -> archiveDisk.faults().failOnce(call -> call.isSync() && left[0]-- < 6);
            case 2 -> archiveDisk.faults().failFrom(call -> left[0]-- == 0);
            case 3 -> archiveDisk.leaveFree(random.nextInt(10_000));
            default -> {
                SimulatedDisk old = archiveDisk;
                old.faults().failFrom(call -> {
                    boolean now = call.isChange() && left[0]-- <= 0;
                    if (now) {
                        old.faults().beforeEachCall(later -> {});
                        mount(old.afterPowerCut(random.nextLong()));
                    }
                    return now;
                });
            }
        }
    }

    private void heal() {
        archiveDisk.faults().heal();
        archiveDisk.unlimitSpace();
        if (random.nextBoolean()) {
            archiveDisk.evictCache();
        }
        troubled = false;
    }

    private void mount(SimulatedDisk disk) {
        archiveDisk = disk;
        machine.mounts.mount(ARCHIVE, disk);
        disk.faults().skipSyncs(skippedSyncs);
        disk.faults().beforeEachCall(call -> {
            if (call.isChange() && violation == null) {
                atCall(random.nextInt(150) == 0);
                checkLoss("before " + call);
            }
        });
    }

    /** The life goes on after its crash until its step ends, but what it does then is forgotten. */
    private void atCall(boolean crashes) {
        if (crash == null && life.store() != null) {
            noteCommit();
            archived = Math.max(archived, engine().archive().position());
            if (crashes) {
                boolean kills = random.nextBoolean();
                Machine heir = kills ? machine.afterKill() : machine.afterPowerCut(random.nextLong());
                SimulatedDisk archive = kills || random.nextBoolean()
                        ? archiveDisk.afterKill()
                        : archiveDisk.afterPowerCut(random.nextLong());
                crash = () -> succeed(heir, archive);
            }
        }
    }

    private void succeed(Machine heir, SimulatedDisk archive) {
        machine = heir;
        archiveDisk = archive;
        heal();
    }

    private void close(boolean heals) {
        if (heals || random.nextBoolean()) {
            heal();
        }
        life.closeCleanly();
        atCall(false);
        if (crash == null) {
            count(Met.CLOSED_WHILE_IT_FAILS, archived < engine().log().lastLsn());
            if (!troubled && archived < engine().log().lastLsn()) {
                throw new BrokenPromise("A close left records out of a sound archive");
            }
            checkLoss("after the close");
            Machine heir = machine.afterKill();
            SimulatedDisk archive = archiveDisk.afterKill();
            crash = () -> succeed(heir, archive);
        }
    }

    /** The oracle's latest state is that of the last attempt, which the first sight of a new LSN has applied. */
    private void noteCommit() {
        if (crash == null && life.client() != null) {
            Marks marks = engine().state().marks();
            model.putIfAbsent(
                    marks.applied(), new Commit(life.client().state().withUnloggedTablesEmpty(), marks.timeMicros()));
        }
    }

    private void backUp() {
        Path path = Path.of("/kept/" + ++backups);
        long position = Admin.of(life.store()).backup(path).position();
        if (crash == null) {
            backup = path;
            backupPosition = position;
            backupDisk = machine.disk.afterPowerCut(random.nextLong());
        }
    }

    private void checkLoss(String when) {
        try {
            if (backup != null && crash == null) {
                long position = restore(archiveDisk.afterPowerCut(random.nextLong()), null, null);
                check(position >= archived, "The archive ends at " + position + ", but reported " + archived);
                count(Met.RESTORE_AFTER_A_LOSS, true);
            }
        } catch (RuntimeException | AssertionError e) {
            violation = new AssertionError("A loss " + when, e);
        }
    }

    private void restoreToRandomTarget() {
        if (archived > backupPosition) {
            long target = model.floorKey(random.nextLong(backupPosition, archived + 1));
            long micros = model.get(target).timeMicros;
            if (random.nextBoolean()
                    || micros <= model.floorEntry(backupPosition).getValue().timeMicros) {
                check(restore(archiveDisk.afterKill(), null, target) == target, "A restore missed its position");
                count(Met.RESTORE_TO_A_POSITION, true);
            } else {
                long position = restore(archiveDisk.afterKill(), Deadline.toInstant(micros), null);
                check(
                        model.get(position).timeMicros < micros
                                && model.higherEntry(position).getValue().timeMicros >= micros,
                        "A restore missed its time");
                count(Met.RESTORE_TO_A_TIME, true);
            }
        }
    }

    /** Restores onto a disk of its own, checks what a power cut leaves of that, and returns the position. */
    private long restore(SimulatedDisk archive, Instant before, Long through) {
        SimulatedDisk target = new SimulatedDisk();
        Mounts all = new Mounts(backupDisk.afterKill()).mount(ARCHIVE, archive).mount(RESTORED, target);
        try {
            long position = new Restoration(backup, ARCHIVE, before, through)
                    .into(new Environment(all, new SteppedClock(), false), machine.sizes, RESTORED, bytes -> {})
                    .position();
            Environment after = new Environment(target.afterPowerCut(seed), new SteppedClock(), false);
            try (Store store = TestStores.open(
                    RESTORED, Stores.smallOptions().readOnly(true).build(), after)) {
                check(store.stats().position() == position, "A restored store is not at its position");
                Stores.recovered(store, new Oracle(model.floorEntry(position).getValue().state));
                count(Met.RESTORED_IN_DOUBT, !store.prepared().isEmpty());
            }
            return position;
        } catch (StoreException e) {
            throw new BrokenPromise("A restore was refused", e);
        }
    }

    private Engine engine() {
        return TestStores.engine(life.store());
    }

    private void count(Met state, boolean reached) {
        if (reached) {
            met.merge(state, 1L, Long::sum);
        }
    }

    private static void check(boolean condition, String otherwise) {
        if (!condition) {
            throw new BrokenPromise(otherwise);
        }
    }

    private void throwViolation() {
        if (violation != null) {
            throw violation;
        }
    }
}
