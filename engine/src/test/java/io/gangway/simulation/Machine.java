package io.gangway.simulation;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.TestStores;
import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import java.nio.file.Path;

/** A simulated disk and clock, with what is known of the store on them. A crash returns another. One thread. */
final class Machine {
    static final Path STORE = Path.of("/data/store");

    /** So small that even a small tree spans several. */
    private static final long PAGE_FILE_BYTES = 64 << 10;

    final SimulatedDisk disk;
    final SteppedClock clock = new SteppedClock();
    Oracle oracle;

    /** Whether an opening has ever returned. */
    boolean created;

    /** Whether a failed sync may have left bytes in the cache that only a writer can make durable. */
    boolean cacheInDoubt;

    /** Whether the disk's space is limited. */
    boolean cramped;

    Machine(long seed) {
        this(new SimulatedDisk(seed), new Oracle(State.EMPTY));
    }

    private Machine(SimulatedDisk disk, Oracle oracle) {
        this.disk = disk;
        this.oracle = oracle;
    }

    Machine afterPowerCut(long seed) {
        return with(disk.afterPowerCut(seed));
    }

    Machine afterKill() {
        Machine next = with(disk.afterKill());
        next.cacheInDoubt = cacheInDoubt || disk.faults().failures() > 0;
        return next;
    }

    private Machine with(SimulatedDisk image) {
        Machine next = new Machine(image, oracle.copy());
        next.created = created;
        next.cramped = cramped;
        return next;
    }

    void leaveFree(long bytes) {
        disk.leaveFree(bytes);
        cramped = true;
    }

    void unlimitSpace() {
        disk.unlimitSpace();
        cramped = false;
    }

    Store open(Path directory, Options options) {
        return TestStores.open(directory, options, new Environment(disk, clock, false), PAGE_FILE_BYTES);
    }
}
