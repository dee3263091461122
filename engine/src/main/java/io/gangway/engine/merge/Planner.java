package io.gangway.engine.merge;

import io.gangway.checkpoint.policy.SweepPolicy;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.RangeSet;
import io.gangway.engine.common.Settings;
import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.RunEntry;
import io.gangway.engine.run.RunWriter;
import io.gangway.engine.state.Frozen;
import io.gangway.engine.view.View;
import io.gangway.io.Disk;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Asks the {@link SweepPolicy} what to do with frozen buffers, and turns its answer into ranges of keys. One thread at
 * a time.
 */
final class Planner {
    private final SweepPolicy policy;
    private final int stretchBytes;
    private final long bufferBytes;

    Planner(Settings settings) {
        this.policy = settings.sizes().sweep();
        this.stretchBytes = settings.sizes().stretchBytes();
        this.bufferBytes = settings.writeBufferBytes();
    }

    /** Plans over the current view, whose root has so many bytes of live pages. */
    Plan plan(Frozen frozen, View view, long liveBytes) {
        Manifest root = view.root().manifest();
        long treeBytes = liveBytes - root.runBytes();
        long mostLeafBytes = Math.min(treeBytes, frozen.keyCount() * Disk.BLOCK_BYTES);
        if (root.top() == null || (root.runs().isEmpty() && policy.isLight(mostLeafBytes, bufferBytes))) {
            return Plan.mergingAll(view.runs());
        }
        RangeSet inRuns = view.runs().coverage();
        Survey survey =
                new Survey(view.tree(), treeBytes, inRuns, frozen.changesFrom(Keys.EMPTY), stretchBytes, bufferBytes);
        if (!survey.run()) {
            return Plan.mergingAll(view.runs());
        }
        List<Survey.Region> regions = new ArrayList<>(survey.regions());
        int behindCursor = (int) regions.stream()
                .filter(region -> Keys.compare(region.upper, root.sweepFrom()) <= 0)
                .count();
        Collections.rotate(regions, -behindCursor);

        RangeSet inOldest = root.runs().isEmpty()
                ? RangeSet.NONE
                : root.runs().get(root.runs().size() - 1).coverage();
        long runBytes = root.runBytes()
                + root.runs().stream().mapToLong(RunEntry::hiddenBytes).sum();
        List<SweepPolicy.Action> actions = policy.decide(
                regions.stream()
                        .map(region -> measure(region, inRuns, inOldest))
                        .toList(),
                new SweepPolicy.Totals(treeBytes, runBytes, root.runs().size(), bufferBytes));
        return toRanges(regions, actions, survey.clears(), root);
    }

    private static SweepPolicy.Region measure(Survey.Region region, RangeSet inRuns, RangeSet inOldest) {
        return new SweepPolicy.Region(
                region.leafBytes,
                region.touchedBytes,
                region.changedBytes,
                region.deletes * region.hiddenBytesEach,
                inRuns.overlaps(region.lower, region.upper),
                inOldest.overlaps(region.lower, region.upper));
    }

    private static Plan toRanges(
            List<Survey.Region> regions, List<SweepPolicy.Action> actions, List<KeyRange> clears, Manifest root) {
        List<KeyRange> merged = new ArrayList<>(clears);
        List<KeyRange> swept = new ArrayList<>();
        List<KeyRange> spilled = new ArrayList<>();
        byte[] sweepFrom = root.sweepFrom();
        long keys = 0;
        long hiddenBytes = 0;
        long expectedBytes = 0;
        for (int i = 0; i < regions.size(); i++) {
            Survey.Region region = regions.get(i);
            if (actions.get(i) == SweepPolicy.Action.SWEEP) {
                swept.add(region.range());
                merged.add(region.range());
                sweepFrom = region.upper;
                expectedBytes += region.leafBytes;
            } else if (actions.get(i) == SweepPolicy.Action.MERGE) {
                merged.add(region.range());
                expectedBytes += region.touchedBytes;
            } else if (region.keys > 0) {
                spilled.add(new KeyRange(region.firstKey, Keys.successor(region.lastKey)));
                keys += region.keys;
                hiddenBytes += region.deletes * region.hiddenBytesEach;
            }
            expectedBytes += region.changedBytes;
        }
        RangeSet mergedSet = RangeSet.of(merged);
        RangeSet sweptSet = RangeSet.of(swept);
        RunWriter.Outline spill =
                keys == 0 ? null : RunWriter.Outline.of(keys, hiddenBytes, RangeSet.of(spilled), mergedSet, sweptSet);
        return new Plan(mergedSet, sweptSet, sweepFrom, spill, spill == null && swept.isEmpty() ? 0 : expectedBytes);
    }
}
