package io.gangway.simulation;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.TestStores;
import io.gangway.engine.common.Sizes;
import io.gangway.engine.page.Root;
import io.gangway.engine.page.Safekeeping;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.io.Memory;
import io.gangway.io.Mounts;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.testing.SmallSizes;
import io.gangway.testing.StoredRoots;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;

/** A simulated disk and clock, with what is known of the store on them. A crash returns another. One thread. */
final class Machine {
    static final Path STORE = Path.of("/data/store").toAbsolutePath();

    /** The page files are so small that even a small tree spans several. */
    static final Sizes USUAL_SIZES = SmallSizes.withPageFileBytes(Sizes.DEFAULT, 64 << 10);

    private static final long SMALL_HEAP_BYTES = 96 << 10;

    final SimulatedDisk disk;
    final SteppedClock clock = new SteppedClock();
    final RareStates rareStates;
    Oracle oracle;
    Sizes sizes = USUAL_SIZES;

    /** What a store is opened on, if that is more than this machine's disk. */
    Mounts mounts;

    /** Whether the store believes the heap to be so small that it refuses the larger transactions. */
    boolean smallHeap;

    /** The last number that the store's sequence has given. */
    long lastNumber;

    /** Whether an opening has ever returned. */
    boolean created;

    /** Whether a failed sync may have left bytes in the cache that only a writer can make durable. */
    boolean cacheInDoubt;

    /** Whether the disk's space is limited. */
    boolean cramped;

    Machine(long seed, RareStates rareStates) {
        this(new SimulatedDisk(seed), new Oracle(State.EMPTY), rareStates);
    }

    private Machine(SimulatedDisk disk, Oracle oracle, RareStates rareStates) {
        this.rareStates = rareStates;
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
        Machine next = new Machine(image, oracle.copy(), rareStates);
        // The checks that follow a crash do not expect their transactions to expire.
        next.sizes = SmallSizes.withRetainedBytes(sizes, USUAL_SIZES.retainedBytes());
        next.created = created;
        next.lastNumber = lastNumber;
        next.cramped = cramped;
        return next;
    }

    /** Makes the root one of format version 1, which names no log, so that the next opening must upgrade it. */
    void takeIdentityAway() {
        List<Root> copies = StoredRoots.in(disk, STORE).map(StoredRoots::copies).orElse(List.of());
        try {
            for (int copy = 0; copies.size() == 2 && copy < 2; copy++) {
                Root root = copies.get(copy);
                ByteBuffer block = ByteBuffer.allocate(Disk.BLOCK_BYTES).order(ByteOrder.LITTLE_ENDIAN);
                new Root(root.serial(), root.fileBlocks(), root.clean(), root.manifest(), null, Safekeeping.NONE)
                        .write(block);
                disk.damage(STORE.resolve("root")).overwrite((long) copy * Disk.BLOCK_BYTES, block.array());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void leaveFree(long bytes) {
        disk.leaveFree(bytes);
        cramped = true;
    }

    void unlimitSpace() {
        disk.unlimitSpace();
        cramped = false;
    }

    /** Says whether readers may hold so little that they expire. */
    boolean expiresReaders() {
        return sizes.retainedBytes() < USUAL_SIZES.retainedBytes();
    }

    Store open(Path directory, Options options) {
        Memory memory = smallHeap ? new Memory(SMALL_HEAP_BYTES, 64 << 20) : Memory.ofJvm();
        return TestStores.open(
                directory, options, new Environment(mounts == null ? disk : mounts, clock, false, memory), sizes);
    }
}
