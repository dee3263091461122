package io.gangway.simulation;

import io.gangway.DiskFullException;
import io.gangway.SnapshotExpiredException;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.StoreFailedException;
import io.gangway.TestStores;
import io.gangway.engine.buffer.LargeCommit;
import io.gangway.engine.buffer.WriteBuffer;
import io.gangway.engine.page.RunEntry;
import io.gangway.engine.state.Frozen;
import io.gangway.io.Call;
import io.gangway.io.Call.Kind;
import io.gangway.testing.StoredRoots;
import java.io.File;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Counts the rare states that simulations met, since a mechanism that was never reached was never tested. Most are
 * recognised from outside the store: in crash images, calls to the disk, and exceptions. One thread.
 */
final class RareStates {
    /** Deep enough to reach from a call to the disk up to the user's call. */
    private static final int CALLERS = 60;

    enum Rare {
        /** A crash left a root that a checkpoint had published part-way. */
        PART_WAY_ROOT,
        /** A crash left such a root, and a transaction in doubt. */
        PART_WAY_ROOT_WITH_PREPARED,
        TORN_ROOT_COPY,
        ROOT_COPIES_DIFFER,
        TREE_OF_THREE_LEVELS,
        SYNC_AT_THE_END_OF_A_SLICE,
        SYNC_FOR_TOO_MANY_OPEN_FILES,
        CHECKPOINT_IN_RECOVERY,
        CHECKPOINT_FOR_A_WAITING_WRITER,
        CHECKPOINT_ON_A_FULL_DISK,
        PAGE_FILE_CUT_SHORT,
        PAGE_FILE_DELETED,
        SEGMENT_RECYCLED,
        SEGMENT_DELETED,
        BACKUP_CUT_SHORT,
        COMMIT_ON_A_FULL_DISK,
        STORE_STOPPED,
        READER_EXPIRED,
        /** A crash came while a checkpoint merged a large commit with the write buffers around it. */
        MERGE_OF_A_LARGE_COMMIT,
        CHECKPOINT_FOR_THE_HEAP,
        TRANSACTION_REFUSED,
        COMPACTION_SLIDES,
        SPILL,
        /** A crash left a root with three runs or more. */
        SEVERAL_RUNS,
        /** A crash left a root between a checkpoint's sweep and its spill, or within the sweep. */
        PART_WAY_ROOT_WITH_RUNS,
        LARGE_VALUE_IN_A_RUN,
        RUN_CUT,
        DRAIN,
        RUNS_IN_A_COMPACTION,
        BACKUP_OF_RUNS,
        /** A crash left one copy of the root upgraded, and the other not. */
        UPGRADE_HALF_DONE,
        /** A crash came while expired keys were being removed. */
        REMOVAL,
        SEQUENCE_RESERVED,
        /** A crash came between two slices of the zeros that fill a segment. */
        SEGMENT_FILLED_IN_SLICES,
        /** A crash came while a checkpoint wrote prepared transactions that no write buffer had held. */
        MERGE_OF_POSTPONED_ENTRIES,
        BACKUP_OF_PREPARED
    }

    private final Map<Rare, Long> counts = new EnumMap<>(Rare.class);

    /** Looks at a crash image before it is recovered. */
    void inImage(Machine image) {
        StoredRoots.in(image.disk, Machine.STORE).ifPresent(roots -> {
            count(Rare.PART_WAY_ROOT, roots.isPartWay());
            count(Rare.PART_WAY_ROOT_WITH_PREPARED, roots.isPartWay() && image.oracle.alwaysHasPrepared());
            count(Rare.TORN_ROOT_COPY, roots.copies().size() == 1);
            count(Rare.ROOT_COPIES_DIFFER, Set.copyOf(roots.copies()).size() == 2);
            count(Rare.TREE_OF_THREE_LEVELS, roots.manifest().height() >= 3);
            List<RunEntry> runs = roots.manifest().runs();
            count(Rare.SEVERAL_RUNS, runs.size() >= 3);
            count(Rare.PART_WAY_ROOT_WITH_RUNS, roots.isPartWay() && !runs.isEmpty());
            count(
                    Rare.LARGE_VALUE_IN_A_RUN,
                    runs.stream().anyMatch(run -> run.top().hasExtents()));
            count(
                    Rare.UPGRADE_HALF_DONE,
                    roots.copies().stream()
                                    .map(root -> root.identity() == null)
                                    .distinct()
                                    .count()
                            == 2);
        });
    }

    /** Looks at a call before which the machine is crashed. */
    void atCall(Call call, Life life) {
        if (call.is(Kind.SYNC, "pages-")) {
            List<String> callers = call.callers(CALLERS);
            count(Rare.SYNC_AT_THE_END_OF_A_SLICE, includes(callers, "SliceWriter.endSlice"));
            count(Rare.SYNC_FOR_TOO_MANY_OPEN_FILES, includes(callers, "SliceWriter.handleFor"));
            count(Rare.CHECKPOINT_IN_RECOVERY, includes(callers, "Recovery."));
            count(Rare.CHECKPOINT_FOR_A_WAITING_WRITER, includes(callers, "BackPressure."));
            count(Rare.CHECKPOINT_FOR_THE_HEAP, includes(callers, "BackPressure.awaitCheckpoint"));
            count(Rare.COMPACTION_SLIDES, includes(callers, "Compaction.slide"));
            count(Rare.SPILL, includes(callers, "RootPublisher.spill"));
            count(Rare.RUN_CUT, includes(callers, "RunWriter.cut"));
            count(Rare.DRAIN, includes(callers, "MergeJob.drain"));
            count(Rare.RUNS_IN_A_COMPACTION, includes(callers, "Compaction.") && hasRuns(life));
            count(Rare.MERGE_OF_A_LARGE_COMMIT, life.store() != null && mergesALargeCommit(life.store()));
            count(Rare.MERGE_OF_POSTPONED_ENTRIES, life.store() != null && mergesPostponedEntries(life.store()));
        }
        if (call.is(Kind.SYNC, "next.tmp")) {
            count(Rare.SEGMENT_FILLED_IN_SLICES, includes(call.callers(CALLERS), "LogSpace.syncSliceIfDue"));
        }
        if (call.is(Kind.WRITE, ".log")) {
            List<String> callers = call.callers(CALLERS);
            count(Rare.REMOVAL, includes(callers, "Removal."));
            count(Rare.SEQUENCE_RESERVED, includes(callers, "Life.takeNumbers"));
        }
        boolean open = life.store() != null;
        count(Rare.PAGE_FILE_CUT_SHORT, call.is(Kind.TRUNCATE, "pages-"));
        count(Rare.PAGE_FILE_DELETED, open && call.is(Kind.DELETE, "pages-"));
        count(Rare.SEGMENT_RECYCLED, call.is(Kind.RENAME, ".log"));
        count(Rare.SEGMENT_DELETED, open && call.is(Kind.DELETE, ".log"));
        count(Rare.BACKUP_CUT_SHORT, life.isBackingUp());
        count(
                Rare.BACKUP_OF_PREPARED,
                life.isBackingUp()
                        && !TestStores.engine(life.store()).state().prepared().isEmpty());
        count(Rare.BACKUP_OF_RUNS, life.isBackingUp() && hasRuns(life));
    }

    /** Looks at a failure that the store was allowed to have. */
    void inFailure(StoreException failure) {
        boolean full = failure instanceof DiskFullException;
        count(
                Rare.CHECKPOINT_ON_A_FULL_DISK,
                full && failure.getMessage().contains("store" + File.separator + "pages-"));
        count(Rare.COMMIT_ON_A_FULL_DISK, full && failure.getMessage().contains("store" + File.separator + "log"));
        count(Rare.STORE_STOPPED, failure instanceof StoreFailedException);
        count(Rare.READER_EXPIRED, failure instanceof SnapshotExpiredException);
    }

    void inRefusal() {
        count(Rare.TRANSACTION_REFUSED, true);
    }

    private static boolean hasRuns(Life life) {
        return life.store() != null && TestStores.engine(life.store()).monitor().runs() > 0;
    }

    private static boolean mergesALargeCommit(Store store) {
        Frozen frozen = TestStores.engine(store).state().frozen();
        return frozen != null
                && frozen.buffers().size() > 2
                && frozen.buffers().stream().anyMatch(LargeCommit.class::isInstance);
    }

    /** Without a large commit, only those entries make a second frozen buffer. */
    private static boolean mergesPostponedEntries(Store store) {
        Frozen frozen = TestStores.engine(store).state().frozen();
        return frozen != null
                && frozen.buffers().size() == 2
                && frozen.buffers().stream().allMatch(WriteBuffer.class::isInstance);
    }

    long timesMet(Rare state) {
        return counts.getOrDefault(state, 0L);
    }

    /** Leaves out the state that random work is too small for, and that a {@link Script} reaches instead. */
    Set<Rare> neverMet() {
        Set<Rare> missing = EnumSet.complementOf(EnumSet.of(Rare.COMPACTION_SLIDES));
        missing.removeAll(counts.keySet());
        return missing;
    }

    private void count(Rare state, boolean met) {
        if (met) {
            counts.merge(state, 1L, Long::sum);
        }
    }

    private static boolean includes(List<String> callers, String prefix) {
        return callers.stream().anyMatch(caller -> caller.startsWith(prefix));
    }

    @Override
    public String toString() {
        return counts.toString();
    }
}
