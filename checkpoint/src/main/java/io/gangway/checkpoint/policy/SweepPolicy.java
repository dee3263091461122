package io.gangway.checkpoint.policy;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * Decides, for each region of the keys, whether a checkpoint merges its changes into the tree or spills them into a
 * run. Pure.
 *
 * <p>A merge rewrites every leaf that has a change, which costs a page for each update once the data is much larger
 * than the write buffer. A spill costs only the changes themselves. What was spilled is merged later, by the
 * <em>sweep</em>: a cursor that goes round the keys, and takes one n-th of them at each checkpoint. So every checkpoint
 * does about the same work, and an update costs its size times {@code 2 + data / (n * buffer)}.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>A region in which a run has entries is swept or spilled, and never merged alone, which would put newer data
 *       beneath older.
 *   <li>No checkpoint leaves more than {@code maxRuns} runs.
 * </ol>
 *
 * @param lightBuffers a checkpoint that would write less than so many write buffers spills only where it must
 * @param cheapRatio a region is merged if that rewrites no more than so many times the size of its changes
 * @param runShare the part of the tree's size that the runs should stay within
 * @param maxRuns the most runs, and so the most checkpoints that a round of the sweep takes
 */
public record SweepPolicy(double lightBuffers, double cheapRatio, double runShare, int maxRuns) {
    /** The policy of every store outside the tests. */
    public static final SweepPolicy DEFAULT = new SweepPolicy(4, 4, 0.25, 16);

    /** What a checkpoint does with a region. */
    public enum Action {
        /** The buffer's changes go into the tree. No run has an entry there. */
        MERGE,
        /** The buffer's changes go into the new run. */
        SPILL,
        /** The buffer's changes and every run's entries go into the tree, and all its leaves are rewritten. */
        SWEEP
    }

    /**
     * Neighbouring leaves of the tree, and what is pending for them.
     *
     * @param leafBytes the size of the leaves
     * @param touchedBytes the size of those that the buffer changes
     * @param changedBytes the size of the buffer's changes
     * @param hiddenBytes about how much of the tree the buffer's deletes would free
     * @param inRuns whether a run may have an entry here
     * @param inOldestRun whether the oldest run may
     */
    public record Region(
            long leafBytes,
            long touchedBytes,
            long changedBytes,
            long hiddenBytes,
            boolean inRuns,
            boolean inOldestRun) {
        long mergeBytes() {
            return touchedBytes + changedBytes;
        }
    }

    /**
     * The sizes of a store before a checkpoint.
     *
     * @param runBytes the runs, with their large values and what their deletes hide
     */
    public record Totals(long treeBytes, long runBytes, int runs, long bufferBytes) {}

    /** Says whether a checkpoint that writes so much is light. */
    public boolean isLight(long writtenBytes, long bufferBytes) {
        return writtenBytes < lightBuffers * bufferBytes;
    }

    /** Returns an action for each region. They are given in the order in which the sweep's cursor will reach them. */
    public List<Action> decide(List<Region> regions, Totals totals) {
        boolean mergesWhatItCan = mergesWhatItCan(regions, totals);
        List<Action> actions = new ArrayList<>(regions.size());
        List<Region> pending = new ArrayList<>();
        for (Region region : regions) {
            boolean cheap = mergesWhatItCan || region.touchedBytes <= cheapRatio * region.changedBytes;
            boolean merged = !region.inRuns && (cheap || region.changedBytes == 0);
            actions.add(merged ? Action.MERGE : Action.SPILL);
            if (!merged) {
                pending.add(region);
            }
        }
        long allBytes = totals.runBytes
                + sum(regions, region -> region.inRuns ? region.leafBytes + region.changedBytes : region.mergeBytes());
        double quota = isLight(allBytes, totals.bufferBytes) ? Double.POSITIVE_INFINITY : quota(pending, totals);
        for (int i = 0; i < regions.size() && quota > 0; i++) {
            if (actions.get(i) == Action.SPILL) {
                actions.set(i, Action.SWEEP);
                quota -= regions.get(i).leafBytes;
            }
        }
        return actions;
    }

    /** Spilling gains nothing where changes are so sparse that even the slowest sweep would write more than a merge. */
    private boolean mergesWhatItCan(List<Region> regions, Totals totals) {
        long slowestSweepBytes = sum(regions, region -> region.changedBytes > 0 ? region.leafBytes : 0) / maxRuns;
        return isLight(sum(regions, Region::mergeBytes), totals.bufferBytes)
                || sum(regions, Region::touchedBytes) < slowestSweepBytes;
    }

    /** Returns how many bytes of leaves the sweep takes now. */
    private double quota(List<Region> pending, Totals totals) {
        double allowedBytes = runShare * totals.treeBytes;
        long spilledBytes = sum(pending, region -> region.changedBytes + region.hiddenBytes);
        // Over a round of n checkpoints the runs hold n / 2 spills on average.
        double checkpoints = Math.max(1, Math.min(maxRuns, Math.floor(2 * allowedBytes / Math.max(1, spilledBytes))));
        // The oldest pending data lies just ahead of the cursor, twice as dense as the average.
        double excess = (totals.runBytes - allowedBytes) / Math.max(1, 2 * totals.runBytes);
        double steady = sum(pending, Region::leafBytes) * Math.max(1 / checkpoints, excess);
        return Math.max(steady, bytesThroughOldestRun(pending) / Math.max(1, maxRuns - totals.runs + 1));
    }

    private static double bytesThroughOldestRun(List<Region> pending) {
        long passed = 0;
        long through = 0;
        for (Region region : pending) {
            passed += region.leafBytes;
            through = region.inOldestRun ? passed : through;
        }
        return through;
    }

    private static long sum(List<Region> regions, ToLongFunction<Region> bytes) {
        return regions.stream().mapToLong(bytes).sum();
    }
}
