package io.gangway.engine.merge;

import io.gangway.engine.common.Keys;
import io.gangway.engine.common.RangeSet;
import io.gangway.engine.run.RunWriter;
import io.gangway.engine.run.Runs;
import org.jspecify.annotations.Nullable;

/**
 * What one checkpoint does with the frozen buffers.
 *
 * @param merged the ranges whose changes go into the tree, and which are cut out of every run. They hold all deleted
 *     ranges
 * @param swept the part of those in which the runs' entries go into the tree too. In the rest the runs have none, or
 *     only those that the buffers delete or replace
 * @param sweepFrom where the sweep's cursor is afterwards
 * @param spill the run that takes the changes outside the merged ranges, or null if there are none
 * @param expectedBytes about how much it will write, or 0 if its progress is measured in keys
 */
record Plan(RangeSet merged, RangeSet swept, byte[] sweepFrom, RunWriter.@Nullable Outline spill, long expectedBytes) {
    /** Returns the plan that leaves no run. */
    static Plan mergingAll(Runs runs) {
        return new Plan(RangeSet.ALL, runs.coverage(), Keys.EMPTY, null, 0);
    }
}
