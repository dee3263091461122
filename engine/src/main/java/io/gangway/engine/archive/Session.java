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
import java.util.List;
import java.util.Objects;

/**
 * The archive's lock, its writer and the reader of the log, from a check that they belong together to a failure. One
 * thread.
 */
final class Session implements Closeable {
    private final Archived store;
    private final Resources resources;
    private final ArchiveWriter writer;
    private final long firstLsn;
    private final boolean founded;
    private final RecordReader records;
    private final byte[] bytes = new byte[ArchiveWriter.PIECE_BYTES];

    private Session(Archived store, HistoryPoint known, boolean mayFound, Resources owned) throws IOException {
        Disk disk = store.settings().disk();
        this.store = store;
        this.resources = owned;
        look(disk, store.archive(), mayFound);
        Home home = owned.add(disk.enter(store.archive(), store.rootFile(), mayFound));
        home.lock(true);
        ArchiveFiles files = look(disk, home.path(), mayFound);
        writer = owned.add(new ArchiveWriter(home));
        founded = files.isEmpty();
        firstLsn = founded ? known.lsn() + 1 : files.firstLsn(0);
        if (founded) {
            writer.found(store.headerAfter(known, List.of()));
        } else {
            resume(files, known);
        }
        records = owned.add(store.log().read(writer.point().lsn() + 1));
    }

    /**
     * Goes on where the archive ends, or throws {@link StoreException} if it is not this store's.
     *
     * @param known a point of the store's history, after which the log has every record
     * @param mayFound whether a directory that is empty or absent becomes an archive, from that point on
     */
    static Session open(Archived store, HistoryPoint known, boolean mayFound) throws IOException {
        Resources owned = new Resources();
        try {
            return new Session(store, known, mayFound, owned);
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

    private void resume(ArchiveFiles files, HistoryPoint known) throws IOException {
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
        }
    }

    /** Returns the LSN that the archive begins with. */
    long firstLsn() {
        return firstLsn;
    }

    boolean hasFounded() {
        return founded;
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
