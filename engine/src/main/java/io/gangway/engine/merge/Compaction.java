package io.gangway.engine.merge;

import io.gangway.checkpoint.core.Checkpointer;
import io.gangway.checkpoint.policy.Cause;
import io.gangway.checkpoint.policy.Pacer;
import io.gangway.checkpoint.policy.Report;
import io.gangway.engine.common.Keys;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.page.Pointer;
import io.gangway.engine.tree.Relocation;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.io.NoSpaceException;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Merges the runs into the tree, packs loose leaves, moves pages towards the start of the files, and cuts the rest off.
 * It then erases what is left of older data, in the free blocks and in the log. Thread-safe; one runs at a time. Pages
 * that a snapshot holds stay where they are.
 *
 * <p>It lets a checkpoint in as soon as one is wanted, but after that it first does its own share of work. So it ends
 * even if checkpoints follow each other without a pause.
 */
public final class Compaction {
    /** A page can only move into space that an earlier round freed, so a pass may leave some behind. */
    private static final int MAX_PASSES = 4;

    /** How many windows {@link #slide} divides the files into. It needs room for one more beyond their end. */
    private static final int WINDOWS = 8;

    private static final long MIN_SHARE_LEAVES = 64;

    /** How long erasure waits for the readers that happen to be under way. Longer ones keep their pages. */
    private static final long READERS_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** One round of a pass over the keys or the blocks. It returns where to go on, or null after the last. */
    private interface Pass<T> {
        @Nullable
        T round(T from, BooleanSupplier endEarly) throws IOException;
    }

    private final Checkpointer checkpointer;
    private final RootPublisher roots;
    private final PageStore pages;
    private final LogRetention retention;
    private final Environment environment;
    private final Runnable onPage;
    private final ReentrantLock running = new ReentrantLock();

    /**
     * How many more leaves or changes it looks at before it lets a checkpoint in. Only the running compaction uses it.
     */
    private long shareLeaves;

    /** {@code onPage} runs for about each page that is looked at, and may end the work by throwing. */
    public Compaction(
            Checkpointer checkpointer,
            RootPublisher roots,
            PageStore pages,
            LogRetention retention,
            Environment environment,
            Runnable onPage) {
        this.checkpointer = checkpointer;
        this.roots = roots;
        this.pages = pages;
        this.retention = retention;
        this.environment = environment;
        this.onPage = onPage;
    }

    public void run() throws IOException {
        running.lock();
        try {
            onPage.run();
            long began = environment.clock().nanos();
            checkpointer.run(Cause.REQUEST);
            Pacer pacer = checkpointer.newPacer(Cause.COMPACTION);
            shareLeaves = 0;
            inTurns(Keys.EMPTY, (from, endEarly) -> roots.drain(from, pacer, endEarly));
            long end = lower(pacer, true);
            if (end > liveBlocks() * 5 / 4 + WINDOWS && checkpointer.exclusively(this::holesAreFree)) {
                slide(pacer, end);
                lower(pacer, false);
            }
            awaitReadersSince(began);
            inTurns(0L, (from, endEarly) -> roots.wipe(from, pacer, endEarly));
            // The log comes last, since it needs a new segment, for which a full disk may only now have room.
            retention.erase(() -> checkpointer.run(Cause.REQUEST));
            checkpointer.reports().add(pacer.report());
        } finally {
            running.unlock();
        }
    }

    /**
     * Waits briefly for the readers that still hold old pages, so that those can be wiped. It does not wait if one of
     * them began before the compaction, since erasure is then not promised.
     */
    private void awaitReadersSince(long startNanos) {
        long generation = roots.manifest().generation();
        long began = environment.clock().nanos();
        while (environment.threaded()
                && roots.isReadBefore(generation)
                && roots.oldestReaderAgeNanos() < environment.clock().nanos() - startNanos
                && environment.clock().nanos() - began < READERS_NANOS) {
            environment.clock().sleep(READERS_NANOS / 1000);
        }
    }

    /** Moves what lies beyond the size of the data into holes, and returns how many blocks the files then have. */
    private long lower(Pacer pacer, boolean repack) throws IOException {
        long end = Long.MAX_VALUE;
        for (int pass = 0; pass < MAX_PASSES; pass++) {
            // Pages that lie a little beyond the size of the data are not worth moving.
            long limit = liveBlocks() + liveBlocks() / 16 + 4;
            relocate(new Relocation(Keys.EMPTY, limit, Relocation.TO_THE_END, repack && pass == 0), pacer);
            long before = end;
            end = checkpointer.exclusively(roots::truncate);
            if (end == before || end <= liveBlocks() * 9 / 8 + 4) {
                break;
            }
        }
        return end;
    }

    /** Says whether the space that is left over lies between large values, and no snapshot holds it. */
    private boolean holesAreFree() {
        Pointer top = pages.current().manifest().top();
        return top != null && top.hasExtents() && !pages.hasRetired();
    }

    /**
     * Closes the holes that are too small for any large value. It empties one window of the files after another, and
     * each one's content fills the one before without a gap.
     */
    private void slide(Pacer pacer, long end) throws IOException {
        long window = end / WINDOWS + 1;
        try {
            for (long low = 0; low < end; low += window) {
                relocate(new Relocation(Keys.EMPTY, low, low + window, false), pacer);
            }
        } catch (NoSpaceException e) {
            // What was moved out so far can still be moved back in, and the files are then no larger than they were.
        }
    }

    private void relocate(Relocation relocation, Pacer pacer) throws IOException {
        inTurns(Keys.EMPTY, (from, endEarly) -> roots.compact(relocation.startingAt(from), pacer, endEarly));
    }

    private <T> void inTurns(T start, Pass<T> pass) throws IOException {
        for (Optional<T> rest = Optional.of(start); rest.isPresent(); ) {
            T from = rest.get();
            rest = checkpointer.exclusively(() -> takeTurn(pass, from));
        }
    }

    /** Works, round after round, until it must let a checkpoint in. Returns where to go on. */
    private <T> Optional<T> takeTurn(Pass<T> pass, T start) throws IOException {
        BooleanSupplier endEarly = () -> {
            onPage.run();
            shareLeaves--;
            return mustYield();
        };
        T from = start;
        do {
            from = pass.round(from, endEarly);
        } while (from != null && !mustYield());
        if (mustYield()) {
            Report last = checkpointer.reports().last();
            shareLeaves = Math.max(MIN_SHARE_LEAVES, last == null ? 0 : last.pages() / 2);
        }
        return Optional.ofNullable(from);
    }

    private boolean mustYield() {
        return shareLeaves <= 0 && checkpointer.isWanted();
    }

    private long liveBlocks() {
        return pages.liveBytes() / Disk.BLOCK_BYTES;
    }
}
