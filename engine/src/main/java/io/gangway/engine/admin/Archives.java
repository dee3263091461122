package io.gangway.engine.admin;

import io.gangway.engine.StoreDirectory;
import io.gangway.engine.archive.ArchiveFiles;
import io.gangway.engine.archive.ArchiveReader;
import io.gangway.engine.common.Errors;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.Sizes;
import io.gangway.engine.page.RootFile;
import io.gangway.engine.page.Safekeeping;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** What operators can do with an archive by itself. Both calls work while a store is writing to it. */
public final class Archives {
    /**
     * What an archive holds.
     *
     * @param firstPosition that of its first commit, which is past the last if it has none
     * @param firstTime null if it has no commit
     */
    public record Info(
            UUID storeId,
            int files,
            long bytes,
            long firstPosition,
            @Nullable Instant firstTime,
            long lastPosition,
            @Nullable Instant lastTime) {}

    /** What a prune has removed, and the position of the first commit that it kept. */
    public record Pruned(int files, long bytes, long firstPosition) {}

    /** A running store's archive reaches a new backup within a second. */
    private static final int ATTEMPTS = 8;

    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private Archives() {}

    public static boolean isArchive(Path directory) {
        return ArchiveFiles.exist(Environment.SYSTEM.disk(), directory);
    }

    /**
     * Says whether a store lies elsewhere than when it was last archived, so that it may be a copy, whose commits would
     * lock the original out of the archive.
     */
    public static boolean hasMoved(Path store) {
        try {
            return safekeepingOf(store).home()
                    != Safekeeping.markOf(Environment.SYSTEM.disk().realPath(store));
        } catch (IOException e) {
            throw Errors.of(e);
        }
    }

    /** Returns the archive that a store's last writable opening had, or null. It takes no lock. */
    public static @Nullable Path recordedBy(Path store) {
        String archive = safekeepingOf(store).archive();
        return archive == null ? null : Path.of(archive);
    }

    private static Safekeeping safekeepingOf(Path store) {
        try (RootFile file =
                new RootFile(Environment.SYSTEM.disk(), store.resolve(StoreDirectory.ROOT), Disk.Mode.READ)) {
            return file.read().safekeeping();
        } catch (IOException e) {
            // Opening the store meets the same trouble, and explains it.
            return Safekeeping.NONE;
        }
    }

    /**
     * Reads all of an archive, and so throws at any damage or gap. {@code progress} hears of the bytes of each file.
     */
    public static Info info(Path archive, LongConsumer progress) {
        return info(Environment.SYSTEM, archive, progress);
    }

    /** As {@link #info(Path, LongConsumer)}, on any disk. */
    public static Info info(Environment environment, Path archive, LongConsumer progress) {
        try {
            ArchiveFiles files = ArchiveFiles.of(environment.disk(), archive.toAbsolutePath());
            try (ArchiveReader records = new ArchiveReader(files, 0)) {
                Instant firstTime = records.skip() ? records.point().time() : null;
                long bytes = 0;
                for (int i = 0; i < files.count(); i++) {
                    records.skipThrough(i + 1 < files.count() ? files.firstLsn(i + 1) - 1 : Long.MAX_VALUE);
                    long size = files.size(i);
                    bytes += size;
                    progress.accept(size);
                }
                HistoryPoint last = records.point();
                return new Info(
                        records.header().store(),
                        files.count(),
                        bytes,
                        files.firstLsn(0),
                        firstTime,
                        last.lsn(),
                        last.time());
            }
        } catch (IOException e) {
            throw Errors.of(e);
        }
    }

    /** Deletes the files whose commits a backup holds already, once it has found that backup sound. */
    public static Pruned prune(Path archive, Path backup) {
        return prune(Environment.SYSTEM, archive, backup);
    }

    /** As {@link #prune(Path, Path)}, on any disk. */
    public static Pruned prune(Environment environment, Path archive, Path backup) {
        Disk disk = environment.disk();
        try (Base base = Base.open(environment, Sizes.DEFAULT, backup)) {
            ArchiveFiles files = reaching(base, environment, archive.toAbsolutePath());
            // Earlier backups are useless without the files that go, so this one must not be.
            Verifier.verify(base.engine());
            int needless = files.indexOf(base.point().lsn() + 1);
            long bytes = 0;
            // The store may just have begun the file that stays, and a crash must not lose its name and the others too.
            disk.syncDirectory(files.directory());
            for (int i = 0; i < needless; i++) {
                bytes += files.size(i);
                disk.delete(files.path(i));
                // A crash must not bring an earlier file back without the ones after it.
                disk.syncDirectory(files.directory());
            }
            return new Pruned(needless, bytes, files.firstLsn(needless));
        } catch (IOException e) {
            throw Errors.of(e);
        }
    }

    /**
     * Returns the archive's files once they reach the backup's position. Only the hash there shows that the backup does
     * not come from a copy of the store which has diverged.
     */
    private static ArchiveFiles reaching(Base base, Environment environment, Path archive) throws IOException {
        for (int attempt = 1; ; attempt++) {
            ArchiveFiles files = ArchiveFiles.of(environment.disk(), archive);
            try (ArchiveReader records = base.continueIn(files)) {
                if (records.point().equals(base.point())) {
                    return files;
                }
                if (attempt == ATTEMPTS) {
                    throw files.refusal("ends at position " + records.point().lsn() + ", before the backup's "
                            + base.point().lsn()
                            + ", so the two are not known to belong together; keep from an earlier backup");
                }
            }
            environment.clock().sleep(PAUSE_NANOS);
        }
    }
}
