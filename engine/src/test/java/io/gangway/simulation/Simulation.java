package io.gangway.simulation;

import io.gangway.Durability;
import io.gangway.io.Call;
import io.gangway.io.Faults;
import io.gangway.testing.SmallSizes;
import io.gangway.wal.SyncMethod;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Predicate;

/**
 * The history of one store, replayable from a seed. One thread.
 *
 * <p>The history is a row of lives, each with its own sync method, sizes and trouble. Before every call that changes
 * the disk, the machine is forked and crashed, and the fork is recovered and checked against the {@link Oracle}. Some
 * forks are crashed again, in their recovery or after it. The next life starts from one of the forks, or from a close.
 */
final class Simulation {
    private static final int LIVES = 6;
    private static final int STEPS = 40;
    private static final int CRASHES_AFTER_THE_END = 100;

    private final long seed;
    private final SplittableRandom random;
    private final Writes writes;
    private final Predicate<Call> skippedSyncs;
    private final RareStates rareStates;
    private long crashes;
    private int killsAtEachSync;
    private Machine heir;

    /** Kept and thrown later, since the store would take what a hook throws for a failure of the disk. */
    private AssertionError violation;

    Simulation(long seed) {
        this(seed, new RareStates());
    }

    Simulation(long seed, RareStates rareStates) {
        this(seed, call -> false, rareStates);
    }

    Simulation(long seed, Predicate<Call> skippedSyncs) {
        this(seed, skippedSyncs, new RareStates());
    }

    private Simulation(long seed, Predicate<Call> skippedSyncs, RareStates rareStates) {
        this.rareStates = rareStates;
        this.seed = seed;
        this.skippedSyncs = skippedSyncs;
        random = new SplittableRandom(seed);
        // Small stores crash fastest; the rest grow taller trees, and fill buffers and segments.
        writes = switch ((int) (seed % 8)) {
            case 3 -> new Writes(random, 300, 0, 20_000);
            case 4 -> new Writes(random, 48, 1300, 5000);
            case 5 -> new Writes(random, 60, 0, 200_000);
            case 6 -> new Writes(random, 80, 0, 5000);
            default -> new Writes(random, 24, 0, 30_000);
        };
    }

    /** Runs random work under random faults, and returns how many crashes were recovered and checked. */
    long run() {
        Machine machine = new Machine(seed, rareStates);
        for (int life = 0; life < LIVES; life++) {
            try {
                machine.smallHeap = (seed + life) % 5 == 0;
                machine = live(machine);
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("Seed " + seed + ", life " + life, violation == null ? e : violation);
            }
        }
        return crashes;
    }

    /** Creates a store, runs a script and closes it, with no faults but the crashes, and returns their number. */
    long run(SyncMethod method, Script script) {
        Machine machine = new Machine(seed, rareStates);
        machine.sizes = script.sizes();
        try (Life life = begin(machine)) {
            machine.disk.faults().beforeEachCall(call -> crashAt(call, machine, life));
            life.open(method);
            life.client().createTable("a");
            script.play(this, life, writes);
            life.closeCleanly();
            checkPowerCut(machine);
        } finally {
            throwViolation();
        }
        return crashes;
    }

    /** From now on, follows up so many kills before each sync, beyond those that chance picks. */
    void killAtEachSync(int kills) {
        killsAtEachSync = kills;
    }

    private Machine live(Machine machine) {
        Life.removeBackup(machine.disk);
        if (random.nextBoolean()) {
            machine.unlimitSpace();
        }
        machine.sizes = pilesUpRuns() ? SmallSizes.SPILLING : SmallSizes.draw(random);
        if (random.nextInt(3) == 0) {
            machine.sizes = SmallSizes.withRetainedBytes(machine.sizes, random.nextInt(2000));
        }
        heir = null;
        try (Life life = begin(machine)) {
            arrangeFaults(machine.disk.faults());
            Predicate<Call> isLast = oneOfTheNext(random.nextBoolean() ? 15 : 300, Call::isChange);
            long crashesBefore = crashes;
            machine.disk.faults().beforeEachCall(call -> {
                // A step of many rounds may go on long after the life has found its end.
                if (heir == null || crashes - crashesBefore < CRASHES_AFTER_THE_END) {
                    crashAt(call, machine, life);
                }
                if (isLast.test(call)) {
                    heir = random.nextBoolean() ? machine.afterKill() : machine.afterPowerCut(random.nextLong());
                }
            });
            work(machine, life);
            if (heir == null) {
                life.closeCleanly();
            }
            throwViolation();
            checkPowerCut(machine);
            if (heir == null && machine.disk.faults().failures() == 0 && random.nextBoolean()) {
                machine.takeIdentityAway();
            }
            return heir == null ? machine.afterKill() : heir;
        }
    }

    private void work(Machine machine, Life life) {
        Workload workload = new Workload(random, writes, pilesUpRuns());
        int fullAt = random.nextInt(2 * STEPS);
        // What a larger buffer leaves in the log makes a recovery with the smallest one checkpoint.
        long bufferBytes = random.nextInt(4) == 0 ? 512 << 10 : 64 << 10;
        // A larger log has segments that take more than one slice to fill.
        long logBytes = bufferBytes > 64 << 10 ? 2 << 20 : 1 << 20;
        boolean alive = life.survives(() -> life.open(Stores.smallOptions()
                .writeBufferBytes(bufferBytes)
                .maxLogBytes(logBytes)
                .syncMethod(anyMethod())));
        for (int step = 0; step < STEPS && alive && heir == null; step++) {
            if (step == fullAt) {
                machine.leaveFree(random.nextBoolean() ? 0 : random.nextInt(200_000));
            } else if (step == fullAt + STEPS / 2) {
                machine.unlimitSpace();
            }
            alive = life.survives(() -> workload.step(life));
            throwViolation();
        }
    }

    /** Other seeds spill too, but seldom often enough for one run to lie on another. */
    private boolean pilesUpRuns() {
        return seed % 8 == 6;
    }

    private void arrangeFaults(Faults faults) {
        Call.Kind kind = Call.Kind.values()[random.nextInt(Call.Kind.values().length)];
        switch (random.nextInt(12)) {
            case 0 -> faults.shortenTransfers();
            case 1 -> faults.refuseDirect();
            case 2 -> faults.failOnce(oneOfTheNext(8, call -> call.kind() == kind));
            case 3 -> faults.failOnce(oneOfTheNext(300, call -> true));
            case 4 -> faults.failOnce(oneOfTheNext(60, Call::isSync));
            case 5 -> faults.failOnce(oneOfTheNext(16, call -> call.is(Call.Kind.SYNC, "root")));
            case 6 -> faults.failFrom(oneOfTheNext(150, Call::isChange));
            default -> faults.heal();
        }
    }

    /** Returns a predicate that is true of one call, picked from the next so many that match. */
    private Predicate<Call> oneOfTheNext(int count, Predicate<Call> match) {
        int[] left = {random.nextInt(count)};
        return call -> match.test(call) && left[0]-- == 0;
    }

    private void crashAt(Call call, Machine machine, Life life) {
        noting(call, () -> {
            rareStates.atCall(call, life);
            // Just before a sync the most is undecided.
            for (int cuts = call.isSync() ? 3 : 1; cuts > 0; cuts--) {
                checkPowerCut(machine);
            }
            if (random.nextInt(call.kind() == Call.Kind.SYNC_DIRECTORY ? 2 : 12) == 0) {
                checkTwoCrashes(random.nextInt(3) > 0 ? machine.afterKill() : machine.afterPowerCut(random.nextLong()));
            }
            for (int kills = call.isSync() ? killsAtEachSync : 0; kills > 0; kills--) {
                checkTwoCrashes(machine.afterKill());
            }
            for (int cuts = life.isBackingUp() ? 3 : 0; cuts > 0; cuts--) {
                life.checkBackup(machine.afterPowerCut(random.nextLong()));
            }
        });
    }

    private void checkPowerCut(Machine running) {
        crashes++;
        Machine image = running.afterPowerCut(random.nextLong());
        rareStates.inImage(image);
        try (Life life = new Life(image)) {
            life.survives(() -> life.open(SyncMethod.FDATASYNC));
        }
    }

    /** Recovers a crash and settles its prepared transactions, with power cuts along the way. */
    private void checkTwoCrashes(Machine machine) {
        crashes++;
        machine.unlimitSpace();
        try (Life life = begin(machine)) {
            if (machine.created && !machine.cacheInDoubt && random.nextInt(4) == 0) {
                life.look();
                checkPowerCut(machine);
            }
            machine.disk
                    .faults()
                    .beforeEachCall(call -> noting(call, () -> {
                        rareStates.atCall(call, life);
                        // Only a cut that tears both copies of the root shows a fault there.
                        int cuts = call.is(Call.Kind.SYNC, "root") && killsAtEachSync > 0 ? 3 : random.nextInt(2);
                        for (; call.isSync() && cuts > 0; cuts--) {
                            checkPowerCut(machine);
                        }
                    }));
            life.open(anyMethod());
            Client client = life.client();
            client.checkLocks();
            List.copyOf(client.state().prepared().keySet()).forEach(id -> client.resolve(id, random.nextBoolean()));
            client.createTable("a");
            client.commit(writes.transaction("a", List.of("a")), Durability.SYNC);
            if (random.nextBoolean()) {
                client.checkpoint();
            }
            checkPowerCut(machine);
        }
    }

    private void noting(Call call, Runnable check) {
        try {
            if (call.isChange() && violation == null) {
                check.run();
            }
        } catch (RuntimeException | AssertionError e) {
            String where = "Seed " + seed + ": a crash before " + call + " in " + call.callers(4);
            violation = new AssertionError(where, violation == null ? e : violation);
        }
    }

    private void throwViolation() {
        if (violation != null) {
            throw violation;
        }
    }

    private Life begin(Machine machine) {
        machine.disk.faults().skipSyncs(skippedSyncs);
        return new Life(machine);
    }

    private SyncMethod anyMethod() {
        return SyncMethod.values()[random.nextInt(SyncMethod.values().length)];
    }
}
