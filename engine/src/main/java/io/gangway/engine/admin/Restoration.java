package io.gangway.engine.admin;

import io.gangway.Durability;
import io.gangway.StoreException;
import io.gangway.engine.Engine;
import io.gangway.engine.StoreDirectory;
import io.gangway.engine.archive.ArchiveFiles;
import io.gangway.engine.archive.ArchiveReader;
import io.gangway.engine.batch.MalformedException;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Errors;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.Settings;
import io.gangway.engine.common.Sizes;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.view.Pin;
import io.gangway.io.DamageException;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.io.Home;
import io.gangway.io.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Rolls a backup forward through an archive, into a new store. Immutable. It only reads the two.
 *
 * <p>The archive is read twice. The first pass checks all that is needed and finds the last commit, so a refusal
 * creates nothing, and a growing archive is not chased. The second commits each record to the copy as any store does,
 * whose checkpoints and back-pressure bound the memory.
 *
 * @param before only commits with an earlier time are restored
 * @param through only commits up to this position are restored, and the archive must reach it
 */
public record Restoration(
        Path backup,
        Path archive,
        @Nullable Instant before,
        @Nullable Long through) {
    /** The last commit that a restored store holds. Its time is the start of 1970 if it has none. */
    public record Outcome(long position, Instant time) {}

    /** Restores into a directory that is empty or absent. {@code progress} hears of the bytes that are copied. */
    public Outcome into(Path target, LongConsumer progress) {
        return into(Environment.SYSTEM, Sizes.DEFAULT, target, progress);
    }

    /** As {@link #into(Path, LongConsumer)}, on any disk. */
    public Outcome into(Environment environment, Sizes sizes, Path target, LongConsumer progress) {
        Settings settings = Settings.defaults(target, environment, sizes);
        Disk disk = settings.disk();
        try (Base base = Base.open(environment, sizes, backup)) {
            ArchiveFiles files = ArchiveFiles.of(disk, archive.toAbsolutePath());
            if (disk.resolve(target).startsWith(disk.resolve(archive))) {
                throw new StoreException(
                        Text.quote(target) + " is within the archive; choose an empty directory outside it");
            }
            StoreDirectory.checkTarget(disk, base.engine().settings().directory(), settings.directory());
            HistoryPoint last = findLast(base, files);
            try (Engine copy = Engine.openToFill(settings, into -> copy(base, into, progress))) {
                // Closing the backup now frees its cache for the copy's.
                base.engine().close();
                replay(base, files, last, copy, progress);
            }
            StoreDirectory.finishFilling(StoreDirectory.Filling.RESTORE, disk, settings.directory());
            return new Outcome(last.lsn(), Deadline.toInstant(last.timeMicros()));
        } catch (IOException e) {
            throw Errors.of(e);
        }
    }

    private HistoryPoint findLast(Base base, ArchiveFiles files) throws IOException {
        long beforeMicros = before == null ? Long.MAX_VALUE : Deadline.at(before);
        long lastLsn = through == null ? Long.MAX_VALUE : through;
        HistoryPoint last = base.point();
        if (lastLsn < last.lsn() || (last.time() != null && beforeMicros <= last.timeMicros())) {
            throw new StoreException("The target lies before the backup " + Text.quote(backup)
                    + ", which holds the commits through position " + last.lsn() + ", made at " + last.time()
                    + "; use an earlier backup");
        }
        try (ArchiveReader records = base.continueIn(files)) {
            while (last.lsn() < lastLsn && records.point().lsn() == last.lsn() && records.skip()) {
                if (records.point().timeMicros() >= beforeMicros) {
                    return last;
                }
                last = records.point();
            }
            if (through != null && last.lsn() < lastLsn) {
                throw files.refusal(
                        "ends at position " + records.point().lsn() + ", so position " + lastLsn + " lies beyond it");
            }
        }
        return last;
    }

    private static Home copy(Base base, Settings target, LongConsumer progress) throws IOException {
        Engine source = base.engine();
        try (Pin pin = source.state().views().pin(Pin.Use.MAINTENANCE)) {
            return StoreDirectory.startFilling(
                    StoreDirectory.Filling.RESTORE,
                    source.settings().directory(),
                    target,
                    base.point().lsn(),
                    Backup.content(source, pin, base.point(), null, progress));
        }
    }

    private static void replay(Base base, ArchiveFiles files, HistoryPoint last, Engine copy, LongConsumer progress)
            throws IOException {
        try (ArchiveReader records = base.continueIn(files)) {
            while (copy.state().marks().applied() < last.lsn() && records.next()) {
                progress.accept(records.record().length);
                // A record of format version 1 has no time, and must not get today's.
                copy.committer().commit(decode(records).at(records.point().timeMicros()), Durability.DEFERRED);
            }
            if (last.lsn() > base.point().lsn() && !records.point().equals(last)) {
                throw files.refusal("has changed while it was being read");
            }
        }
        try {
            // An opening would refuse such a catalog, so the restore must not report success.
            copy.state().catalog().checkIds();
        } catch (MalformedException e) {
            throw new DamageException(files.directory(), 0, "the archive " + e.getMessage());
        }
        copy.checkpoint();
    }

    private static StoreRecord decode(ArchiveReader records) throws DamageException {
        try {
            return StoreRecord.decode(records.record());
        } catch (MalformedException e) {
            throw records.damage(String.valueOf(e.getMessage()));
        }
    }
}
