package io.gangway.engine.archive;

import io.gangway.StoreException;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.Settings;
import io.gangway.engine.record.RecordDigest;
import io.gangway.io.Disk;
import io.gangway.io.Resources;
import io.gangway.io.Text;
import io.gangway.wal.core.Log;
import io.gangway.wal.core.Piece;
import io.gangway.wal.core.RecordReader;
import java.io.IOException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.UUID;

/**
 * Decides whether an archive and a store belong together. It changes nothing, and refuses with a {@link
 * StoreException}.
 */
public final class Pairing {
    private static final String REMEDY = ". Give this store an empty directory for its archive, and take a new backup";

    private Pairing() {}

    /** Checks the archive of a store that does not exist yet, so that a refusal creates none. */
    public static void checkBeforeCreating(Settings settings) throws IOException {
        Path archive = settings.archive();
        if (archive != null
                && settings.createIfMissing()
                && !checkPlace(settings, archive).isEmpty()) {
            throw ArchiveFiles.refusal(
                    archive,
                    "belongs to another store's history, and " + Text.quote(settings.name())
                            + " holds no store. If that store was lost, restore it there from a backup and this"
                            + " archive");
        }
    }

    /** Checks that a directory which a store has not archived to before can hold its archive, and returns its files. */
    static ArchiveFiles checkPlace(Settings settings, Path archive) throws IOException {
        Disk disk = settings.disk();
        Path realArchive = disk.resolve(archive);
        Path realStore = disk.resolve(settings.directory());
        if (realArchive.startsWith(realStore) || realStore.startsWith(realArchive)) {
            throw ArchiveFiles.refusal(archive, "and its store lie one within the other, and would be lost together");
        }
        try {
            ArchiveFiles files = ArchiveFiles.in(disk, archive);
            files.checkIsOwn();
            return files;
        } catch (NotDirectoryException e) {
            throw ArchiveFiles.refusal(archive, "is a file, or lies beneath one; an archive needs a directory");
        }
    }

    static void checkHistory(ArchiveFiles files, FileHeader header, UUID store, Log log) {
        String difference = header.differenceFrom(store, log.salt());
        if (difference != null) {
            throw files.refusal(difference + REMEDY);
        }
    }

    /**
     * Checks that a log goes on where an archive ends.
     *
     * @param known a point of the store's history, after which the log has every record
     * @param ranWithout whether the store's last writable opening had no archive
     */
    static void checkContinues(ArchiveFiles files, HistoryPoint end, Log log, HistoryPoint known, boolean ranWithout)
            throws IOException {
        if (end.lsn() > log.durableLsn()) {
            throw files.refusal("belongs to another history: it reaches position " + end.lsn() + ", and the store only "
                    + log.durableLsn() + ", so the store is an older copy" + REMEDY);
        }
        // A store that ran without the archive is refused even if its log happens to have the missing records still, so
        // that the outcome does not depend on when segments were recycled.
        if (end.lsn() + 1 < log.firstLsn() || (ranWithout && end.lsn() < known.lsn())) {
            throw files.refusal(
                    "has a gap after position " + end.lsn() + ", because the store ran without it" + REMEDY);
        }
        boolean same = end.lsn() < known.lsn()
                ? follow(log, end, known.lsn()).equals(known)
                : follow(log, known, end.lsn()).equals(end);
        if (!same) {
            throw files.refusal("belongs to another history: it has the commits of a copy of this store, from which"
                    + " this one has diverged" + REMEDY);
        }
    }

    private static HistoryPoint follow(Log log, HistoryPoint from, long lsn) throws IOException {
        HistoryPoint point = from;
        RecordDigest digest = new RecordDigest();
        byte[] bytes = new byte[ArchiveWriter.PIECE_BYTES];
        try (RecordReader records = log.read(from.lsn() + 1)) {
            while (point.lsn() < lsn) {
                Piece piece = Objects.requireNonNull(records.nextPiece(bytes), "the log ends too early");
                if (piece.offset() == 0) {
                    digest.reset();
                }
                digest.update(bytes, piece.length());
                point = piece.endsRecord() ? digest.after(point) : point;
            }
        }
        return point;
    }

    /**
     * Opens an archive just after a backup's last commit, or at its own end if that comes first.
     *
     * @param logSalt names the history that the backup was taken from
     * @param last the backup's last commit
     */
    public static ArchiveReader openAfter(ArchiveFiles files, UUID store, long logSalt, HistoryPoint last)
            throws IOException {
        Resources held = new Resources();
        try {
            ArchiveReader reader = held.add(new ArchiveReader(files, files.indexOf(last.lsn() + 1)));
            String difference = reader.header().differenceFrom(store, logSalt);
            if (difference != null) {
                throw files.refusal("does not go with this backup, since it " + difference);
            }
            if (reader.point().lsn() > last.lsn()) {
                throw files.refusal("has a gap: it begins after position "
                        + reader.point().lsn() + ", and the backup ends at " + last.lsn() + "; use a later backup");
            }
            reader.skipThrough(last.lsn());
            if (reader.point().lsn() == last.lsn() && !reader.point().equals(last)) {
                throw files.refusal("does not go with this backup: they come from two copies of a store, whose"
                        + " histories have diverged");
            }
            return reader;
        } catch (IOException | RuntimeException | Error e) {
            held.closeAfter(e);
            throw e;
        }
    }
}
