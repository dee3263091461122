package io.gangway.engine;

import io.gangway.StoreException;
import io.gangway.checkpoint.core.Checkpointer;
import io.gangway.checkpoint.policy.Cause;
import io.gangway.engine.archive.Archive;
import io.gangway.engine.batch.MalformedException;
import io.gangway.engine.common.Settings;
import io.gangway.engine.merge.RootPublisher;
import io.gangway.engine.page.Identity;
import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.state.StoreState;
import io.gangway.io.DamageException;
import io.gangway.io.Memory;
import io.gangway.io.NoSpaceException;
import io.gangway.io.Text;
import io.gangway.wal.core.Log;
import io.gangway.wal.core.RecordReader;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/**
 * Brings a store back: the state of its root, and then the log's records from the root's LSN on, each through the apply
 * step that commits use. Used once, before any other thread comes.
 *
 * <p>This is redo-only recovery. Only commits reach the log, and only durable ones the tree, so there is nothing to
 * undo. The tree may already hold parts of the records, which is harmless, since applying one never depends on what is
 * there.
 */
final class Recovery {
    private static final Logger LOG = System.getLogger(Engine.class.getName());

    /**
     * How many write buffers' worth of records are replayed before room is made. A crash leaves at most a frozen and an
     * active buffer in the log, so more means that the buffer's size was lowered since.
     */
    private static final double BUFFERS = 2.2;

    private final Settings settings;
    private final PageStore pages;
    private final Log log;
    private final StoreState state;
    private final RootPublisher roots;
    private final Checkpointer checkpointer;
    private final Archive archive;
    private boolean writing;
    private boolean mayCheckpoint;
    private long checkedBytes;

    Recovery(
            Settings settings,
            PageStore pages,
            Log log,
            StoreState state,
            RootPublisher roots,
            Checkpointer checkpointer,
            Archive archive) {
        this.archive = archive;
        this.settings = settings;
        this.pages = pages;
        this.log = log;
        this.state = state;
        this.roots = roots;
        this.checkpointer = checkpointer;
        this.mayCheckpoint = !settings.readOnly();
    }

    /** Nothing is changed on disk before all has been read and found sound, unless the records do not fit in memory. */
    void run(boolean isNew) throws IOException {
        long began = settings.clock().nanos();
        Manifest root = pages.current().manifest();
        checkLogIsOwn();
        checkLogCovers(root);
        try {
            state.load(pages.wasClean());
            archive.attach();
            replay();
            state.loadPrepared();
            state.catalog().checkIds();
        } catch (OutOfMemoryError e) {
            state.close();
            throw tooLarge(e);
        } catch (MalformedException e) {
            throw new DamageException(settings.directory(), 0, "the store " + e.getMessage());
        }
        state.account().rebalance();
        // The store's time resumes from that of its last commit.
        state.marks().nowMicros();
        state.prepared().inDoubt().forEach(transaction -> log.reserve(transaction.reservedLogBytes()));
        if (settings.readOnly()) {
            log.syncRecovered();
        } else {
            startWriting();
            checkpointer.start();
        }
        report(root, began, isNew);
    }

    private void report(Manifest root, long began, boolean isNew) {
        long lsn = state.marks().applied();
        String event = isNew ? "Created" : pages.wasClean() && lsn == root.lsn() ? "Opened" : "Recovered";
        String replayed = lsn == root.lsn() ? "" : ", after replaying " + (lsn - root.lsn()) + " records";
        LOG.log(
                Level.INFO,
                event + " " + Text.quote(settings.name()) + (settings.readOnly() ? " read-only" : "") + " at LSN " + lsn
                        + replayed + ", with " + state.prepared().inDoubt().size() + " transactions in doubt, in "
                        + (settings.clock().nanos() - began) / 1_000_000 + " ms");
    }

    private void checkLogIsOwn() throws DamageException {
        Identity identity = pages.identity();
        if (identity != null && identity.logSalt() != log.salt()) {
            throw new DamageException(
                    settings.directory().resolve(StoreDirectory.LOG),
                    0,
                    "the log belongs to another store, and its commits are not this one's");
        }
    }

    private void checkLogCovers(Manifest manifest) throws DamageException {
        if (log.firstLsn() > manifest.lsn() + 1) {
            throw log.missing(manifest.lsn() + 1);
        }
        if (log.lastLsn() < manifest.reachLsn()) {
            throw log.missing(manifest.reachLsn());
        }
    }

    private void replay() throws IOException {
        try (RecordReader records = log.read(state.marks().applied() + 1)) {
            while (records.next()) {
                apply(records.lsn(), decode(records).asLayerFrom(state.account().largeCommitBytes()));
                state.account().noteChange();
                if (state.fillingBytes() > BUFFERS * state.account().bufferLimit()) {
                    makeRoom();
                }
            }
        }
    }

    /**
     * Checkpoints what was replayed so far. If the store is read-only or its disk is full, the records stay in memory
     * instead, and the opening fails once less than a sixteenth of the heap is free.
     */
    private void makeRoom() throws IOException {
        long stepBytes = settings.environment().memory().heapBytes() / 64;
        long bytes = state.bufferBytes() + state.otherBytes();
        if (mayCheckpoint) {
            checkpoint();
        } else if (bytes > checkedBytes + stepBytes) {
            checkedBytes = bytes;
            if (!Memory.isFree(4 * stepBytes)) {
                throw tooLarge(null);
            }
        }
    }

    private StoreException tooLarge(@Nullable Throwable cause) {
        String remedy = mayCheckpoint
                ? ""
                : settings.readOnly() ? ", or open it for writing once" : ", or free some disk space";
        return new StoreException(
                "The commits in the log of " + Text.quote(settings.name()) + " do not fit in the free heap; raise -Xmx"
                        + remedy,
                cause);
    }

    private static StoreRecord decode(RecordReader records) throws DamageException {
        try {
            return StoreRecord.decode(records.bytes());
        } catch (MalformedException e) {
            throw records.damage(String.valueOf(e.getMessage()));
        }
    }

    private void apply(long lsn, StoreRecord record) {
        state.lock.lock();
        try {
            state.apply(lsn, record);
        } finally {
            state.lock.unlock();
        }
    }

    private void checkpoint() throws IOException {
        startWriting();
        try {
            checkpointer.run(Cause.RECOVERY);
        } catch (NoSpaceException e) {
            // Opening must work on a full disk, so the rest of the records stay in memory.
            mayCheckpoint = false;
        }
    }

    /** Makes all that was recovered durable, before anything relies on it. */
    private void startWriting() throws IOException {
        if (!writing) {
            String archivedTo = pages.safekeeping().archive();
            if (archivedTo != null && !pages.safekeeping().archivesTo(settings.archive())) {
                LOG.log(
                        Level.WARNING,
                        "{0} no longer archives to {1}. Unless that archive was moved, it ends here, and cannot"
                                + " roll its backups any further",
                        Text.quote(settings.name()),
                        Text.quote(archivedTo));
            }
            log.startWriting();
            roots.publishOpened(log.salt());
            writing = true;
        }
    }
}
