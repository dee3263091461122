package io.gangway.engine.archive;

import io.gangway.StoreException;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.io.DamageException;
import io.gangway.io.Disk;
import io.gangway.io.Home;
import io.gangway.io.Resources;
import io.gangway.wal.core.RecordReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One connection to the archive: its lock, its writer, and the reader of the log. It begins with a check that archive
 * and log belong together, and lasts until the first failure. One thread.
 */
final class Session implements Closeable {
    private final Archived store;
    private final Resources resources;
    private final ArchiveWriter writer;
    private final long standIn;
    private final RecordReader records;
    private final byte[] bytes = new byte[ArchiveWriter.PIECE_BYTES];

    private Session(Archived store, HistoryPoint known, @Nullable FileHeader first, Resources owned)
            throws IOException {
        boolean mayFound = first != null;
        Disk disk = store.settings().disk();
        this.store = store;
        this.resources = owned;
        look(disk, store.archive(), mayFound);
        Home home = owned.add(disk.enter(store.archive(), store.rootFile(), mayFound));
        home.lock(true);
        ArchiveFiles files = look(disk, home.path(), mayFound);
        writer = owned.add(new ArchiveWriter(home));
        if (first != null && files.isEmpty()) {
            writer.found(first);
            standIn = first.standIn();
        } else {
            standIn = resume(files, known).standIn();
        }
        records = owned.add(store.log().read(writer.point().lsn() + 1));
    }

    /**
     * Goes on where the archive ends, or throws {@link StoreException} if it is not this store's.
     *
     * @param known a point of the store's history, after which the log has every record
     * @param first the header with which a directory that is empty or absent becomes an archive, or null if it must not
     */
    static Session open(Archived store, HistoryPoint known, @Nullable FileHeader first) throws IOException {
        Resources owned = new Resources();
        try {
            return new Session(store, known, first, owned);
        } catch (IOException | RuntimeException | Error e) {
            owned.closeAfter(e);
            throw e;
        }
    }

    private static ArchiveFiles look(Disk disk, Path directory, boolean mayFound) throws IOException {
        ArchiveFiles files = ArchiveFiles.in(disk, directory);
        files.checkIsOwn();
        if (files.isEmpty() && !mayFound) {
            throw new IOException("The archive is gone. Bring it back, or reopen the store to begin a new one");
        }
        return files;
    }

    /** Has the writer go on in the last file, and returns that file's header. */
    private FileHeader resume(ArchiveFiles files, HistoryPoint known) throws IOException {
        try (ArchiveReader last = new ArchiveReader(files, files.count() - 1)) {
            Pairing.checkHistory(files, last.header(), store.id(), store.log());
            if (files.lacksLastFile()) {
                throw new DamageException(
                        files.directory(), 0, "its last file is missing; bring that back, or use another archive");
            }
            last.skipThrough(Long.MAX_VALUE);
            boolean ranWithout = store.pages().safekeeping().archive() == null;
            Pairing.checkContinues(files, last.point(), store.log(), known, ranWithout);
            writer.resume(files, last.point(), last.endOffset());
            return last.header();
        }
    }

    /** See {@link FileHeader#standIn}. */
    long standIn() {
        return standIn;
    }

    ArchiveWriter writer() {
        return writer;
    }

    /** Copies the next record, which must be durable, and reports each piece of it. */
    void copyRecord(Runnable onPiece) throws IOException {
        for (long lsn = writer.point().lsn(); writer.point().lsn() == lsn; onPiece.run()) {
            writer.append(Objects.requireNonNull(records.nextPiece(bytes)), bytes);
        }
    }

    /** Lets go of the log's segment, which may be erased before the next record comes. */
    void rest() throws IOException {
        records.closeFile();
    }

    @Override
    public void close() throws IOException {
        resources.close();
    }
}
