package io.gangway.engine.common;

import io.gangway.checkpoint.policy.DiskModel;
import io.gangway.checkpoint.policy.SweepPolicy;
import java.util.concurrent.TimeUnit;

/**
 * The sizes at which the engine changes from one mechanism to another. Users cannot set them. Tests shrink them, so
 * that a small store meets what otherwise only a large one does.
 *
 * @param pageFileBytes a full page file, in a store that is being created
 * @param roundBytes the least that a checkpoint replaces before it publishes a root part-way
 * @param smallestSliceBytes the least that a checkpoint writes between two syncs
 * @param largestSliceBytes the most that it writes between them
 * @param writeBytes the largest write to a page file, and how much is written before writeback is started early
 * @param openPageFiles how many page files stay open
 * @param retainedBytes how much of old write buffers readers may hold before the oldest of them expires
 * @param youngNanos how long a reader is safe from that
 * @param stretchBytes the pieces in which page files are allocated and read, and the least that a region of the sweep
 *     has
 * @param archiveFileBytes the size at which the archive begins another file
 * @param sweep when checkpoints spill into runs, and how fast those are swept
 */
public record Sizes(
        long pageFileBytes,
        long roundBytes,
        int smallestSliceBytes,
        int largestSliceBytes,
        int writeBytes,
        int openPageFiles,
        long retainedBytes,
        long youngNanos,
        int stretchBytes,
        int archiveFileBytes,
        SweepPolicy sweep) {
    /** The sizes of every store outside the tests. */
    public static final Sizes DEFAULT = new Sizes(
            256 << 20,
            512 << 10,
            DiskModel.MIN_SLICE_BYTES,
            DiskModel.MAX_SLICE_BYTES,
            512 << 10,
            64,
            Runtime.getRuntime().maxMemory() / 4,
            TimeUnit.SECONDS.toNanos(1),
            256 << 10,
            16 << 20,
            SweepPolicy.DEFAULT);

    /** Returns a model of a disk of which nothing is known yet. */
    public DiskModel newDiskModel() {
        return new DiskModel(smallestSliceBytes, largestSliceBytes);
    }
}
