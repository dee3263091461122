package io.gangway.simulation;

import io.gangway.ConflictException;
import io.gangway.CorruptionException;
import io.gangway.DiskFullException;
import io.gangway.Options;
import io.gangway.SnapshotExpiredException;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.StoreFailedException;
import io.gangway.TestStores;
import io.gangway.engine.admin.Admin;
import io.gangway.io.Disk;
import io.gangway.io.SteppedClock;
import io.gangway.io.Survival;
import io.gangway.simulation.Oracle.Unlogged;
import io.gangway.wal.SyncMethod;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** One opening of the store on a {@link Machine}, up to its close or its crash. One thread. */
final class Life implements AutoCloseable {
    private static final Path BACKUP = Path.of("/backups/latest").toAbsolutePath();

    private static final String SEQUENCE = "numbers";

    private final Machine machine;
    private Store store;
    private Client client;
    private Oracle backup;
    private boolean backingUp;

    /** Runs before a compaction erases the log. */
    Runnable beforeCompaction = () -> {};

    Life(Machine machine) {
        this.machine = machine;
    }

    Store store() {
        return store;
    }

    Client client() {
        return client;
    }

    /** Opens the store and checks all of it. What it holds may never be taken back. */
    void open(SyncMethod method) {
        open(Stores.smallOptions().syncMethod(method));
    }

    void open(Options.Builder options) {
        machine.oracle.opening();
        try {
            store = machine.open(Machine.STORE, options.build());
            machine.created = true;
            machine.cacheInDoubt = false;
            machine.oracle = new Oracle(Stores.recovered(store, machine.oracle));
            client = new Client(store, machine.oracle);
            store.verify();
            if (Admin.of(store).sequences().getOrDefault(SEQUENCE, 1L) <= machine.lastNumber) {
                throw new BrokenPromise("The sequence would give " + machine.lastNumber + " again");
            }
        } catch (CorruptionException e) {
            throw Oracle.damaged(e);
        }
    }

    /** Looks at the store read-only. What that shows may not be taken back either. */
    void look() {
        try (Store reader =
                machine.open(Machine.STORE, Stores.smallOptions().readOnly(true).build())) {
            machine.oracle = machine.oracle.narrowedTo(Stores.recovered(reader, machine.oracle));
        } catch (CorruptionException e) {
            throw Oracle.damaged(e);
        }
    }

    void takeNumbers(int count) {
        for (int i = 0; i < count; i++) {
            long number = store.sequence(SEQUENCE).next();
            if (number <= machine.lastNumber) {
                throw new BrokenPromise("The sequence gave " + number + " after " + machine.lastNumber);
            }
            machine.lastNumber = number;
        }
    }

    SteppedClock clock() {
        return machine.clock;
    }

    /** Lets time pass, and runs the background work. */
    void pass(Duration time) {
        machine.clock.advance(time);
        TestStores.step(store);
        if (time.toMillis() >= 200 && machine.disk.faults().failures() == 0) {
            machine.oracle.synced();
        }
    }

    void compact() {
        beforeCompaction.run();
        store.compact();
    }

    /** Checks that no power cut now could bring some text back into the store's files. */
    void checkErased(String text) {
        machine.disk.afterPowerCut(Survival.NOTHING, 0).contents().forEach((file, bytes) -> {
            if (file.startsWith(Machine.STORE)
                    && new String(bytes.array(), StandardCharsets.ISO_8859_1).contains(text)) {
                throw new BrokenPromise(file + " holds what a compaction should have erased");
            }
        });
    }

    /** Makes this life's one backup, and checks that it is durable. */
    void backUp(long seed) {
        if (backup == null) {
            backup = machine.oracle.forBackup();
            backingUp = true;
            try {
                store.backup(BACKUP);
            } finally {
                backingUp = false;
            }
            checkBackup(machine.afterPowerCut(seed));
        }
    }

    boolean isBackingUp() {
        return backingUp;
    }

    /** Checks that a crash image holds a whole backup, or else, while one is under way, none that opens. */
    void checkBackup(Machine image) {
        image.unlimitSpace();
        if (backingUp && !hasFiles(image.disk, BACKUP)) {
            return;
        }
        try (Store copy = image.open(
                BACKUP, Stores.smallOptions().createIfMissing(backingUp).build())) {
            Stores.recovered(copy, backup);
            copy.verify();
        } catch (StoreException e) {
            if (!backingUp) {
                throw new BrokenPromise("A backup that had returned is broken", e);
            }
        }
    }

    /** Durably removes the backup of an earlier life. */
    static void removeBackup(Disk disk) {
        try {
            for (Path directory : List.of(BACKUP.resolve("log"), BACKUP)) {
                if (disk.exists(directory)) {
                    for (String name : disk.list(directory)) {
                        disk.delete(directory.resolve(name));
                    }
                    disk.syncDirectory(directory);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Does some work, which may fail only as the disk's faults allow. Returns false if the life cannot go on. */
    boolean survives(Runnable work) {
        try {
            work.run();
            return true;
        } catch (CorruptionException | ConflictException e) {
            throw e;
        } catch (IllegalArgumentException e) {
            if (!machine.smallHeap || !e.getMessage().contains("-Xmx")) {
                throw e;
            }
            machine.rareStates.inRefusal();
            return true;
        } catch (StoreException e) {
            boolean full = e instanceof DiskFullException && machine.cramped && (store != null || !machine.created);
            boolean expired = e instanceof SnapshotExpiredException && machine.expiresReaders();
            if (!full && !expired && machine.disk.faults().failures() == 0) {
                throw e;
            }
            machine.rareStates.inFailure(e);
            return client != null && !(e instanceof StoreFailedException);
        }
    }

    void closeCleanly() {
        if (client != null) {
            machine.oracle.unlogged(Unlogged.EITHER);
            if (survives(store::close) && machine.disk.faults().failures() == 0) {
                machine.oracle.synced();
                machine.oracle.unlogged(machine.cramped ? Unlogged.EITHER : Unlogged.KEPT);
            }
        }
    }

    /** Frees the store's memory without a write, and checks that no file is left open. The disk is dead after it. */
    @Override
    public void close() {
        machine.disk.faults().beforeEachCall(call -> {});
        machine.disk.faults().failWith(call -> new IOException("The simulated machine is off"));
        if (store != null) {
            survives(store::close);
        }
        if (machine.disk.openFiles() != 0) {
            throw new AssertionError(machine.disk.openFiles() + " files were left open");
        }
    }

    private static boolean hasFiles(Disk disk, Path directory) {
        try {
            return disk.exists(directory) && !disk.list(directory).isEmpty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
