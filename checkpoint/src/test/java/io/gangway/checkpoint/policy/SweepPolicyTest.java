package io.gangway.checkpoint.policy;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.checkpoint.policy.SweepPolicy.Action;
import io.gangway.checkpoint.policy.SweepPolicy.Region;
import io.gangway.checkpoint.policy.SweepPolicy.Totals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The policy over a store that consists of counts alone, with entries of 116 bytes and the default write buffer. */
class SweepPolicyTest {
    private static final int ENTRY_BYTES = 116;
    private static final int LEAF_BYTES = 4096;
    private static final int REGION_BYTES = 256 << 10;
    private static final long BUFFER_BYTES = 64 << 20;

    /** How many entries fill the buffer. */
    private static final int UPDATES = 316_000;

    private static final SweepPolicy POLICY = SweepPolicy.DEFAULT;

    @ParameterizedTest
    @CsvSource({"10000000, 520", "50000000, 1500"})
    void uniformUpdatesCostLittleAndEveryCheckpointAboutTheSame(long keys, int mostBytesEach) {
        Counts store = new Counts(keys);
        IntToDoubleFunction uniform = region -> (double) UPDATES / store.regions;
        IntStream.range(0, 40).forEach(warmUp -> store.checkpoint(uniform));

        List<Long> written = new ArrayList<>();
        for (int checkpoint = 0; checkpoint < 48; checkpoint++) {
            written.add(store.checkpoint(uniform));
            assertThat(store.runs).hasSizeBetween(4, POLICY.maxRuns());
            assertThat(store.runBytes()).isLessThan(store.treeBytes() * 3 / 10);
        }

        long mean = written.stream().mapToLong(bytes -> bytes).sum() / written.size();
        assertThat(ENTRY_BYTES + mean / UPDATES)
                .as("bytes an update, with the log's")
                .isLessThan(mostBytesEach);
        assertThat(Collections.max(written)).isLessThan(mean * 3 / 2);
    }

    @Test
    void aStoreOfAMillionKeysNeverHasARun() {
        Counts store = new Counts(1_000_000);

        store.checkpoint(region -> (double) UPDATES / store.regions);

        assertThat(store.runs).isEmpty();
    }

    @Test
    void denseChangesAtOneEndNeverMakeARun() {
        Counts store = new Counts(50_000_000);

        store.checkpoint(region -> region == store.regions - 1 ? 10.0 * UPDATES : 0);

        assertThat(store.runs).isEmpty();
    }

    @Test
    void aHotRangeIsMergedWhileTheColdRestSpills() {
        Counts store = new Counts(50_000_000);

        store.checkpoint(region -> region >= store.regions - 100 ? 1500 : 0.5 * UPDATES / store.regions);

        assertThat(store.runs).hasSize(1);
        assertThat(store.runs.get(0)[store.regions - 101]).isPositive();
        assertThat(Arrays.copyOfRange(store.runs.get(0), store.regions - 100, store.regions))
                .containsOnly(0);
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void whereverTheLoadMovesTheRunsStayWithinTheirLimit(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Counts store = new Counts(50_000_000);
        int most = 0;

        for (int checkpoint = 0; checkpoint < 80; checkpoint++) {
            int from = random.nextInt(store.regions);
            int length = 1 + random.nextInt(store.regions);
            store.checkpoint(
                    region -> Math.floorMod(region - from, store.regions) < length ? 1.0 * UPDATES / length : 0);
            most = Math.max(most, store.runs.size());
        }

        assertThat(most).isBetween(POLICY.maxRuns() / 2, POLICY.maxRuns());
    }

    @Test
    void deletesThatHideMuchSpeedTheSweepUp() {
        assertThat(sweptWith(REGION_BYTES / 4)).isGreaterThan(4 * sweptWith(0));
    }

    private static int sweptWith(long hiddenBytes) {
        List<Region> regions =
                Collections.nCopies(8000, new Region(REGION_BYTES, REGION_BYTES / 2, 4000, hiddenBytes, false, false));
        return Collections.frequency(
                POLICY.decide(regions, new Totals(8000L * REGION_BYTES, 0, 0, BUFFER_BYTES)), Action.SWEEP);
    }

    /** A tree of regions, and the bytes that each run has in each of them. */
    private static final class Counts {
        final int regions;

        /** Oldest first. */
        final List<long[]> runs = new ArrayList<>();

        private int cursor;

        Counts(long keys) {
            regions = (int) (keys * ENTRY_BYTES / REGION_BYTES);
        }

        /** Takes the updates to each region, and returns the bytes that the checkpoint writes. */
        long checkpoint(IntToDoubleFunction updates) {
            int first = cursor;
            List<Region> ahead = IntStream.range(first, first + regions)
                    .mapToObj(at -> measure(at % regions, updates.applyAsDouble(at % regions)))
                    .toList();
            List<Action> actions = POLICY.decide(ahead, new Totals(treeBytes(), runBytes(), runs.size(), BUFFER_BYTES));
            long[] spilled = new long[regions];
            long written = 0;
            for (int i = 0; i < regions; i++) {
                int at = (first + i) % regions;
                Region region = ahead.get(i);
                if (actions.get(i) == Action.SWEEP) {
                    runs.forEach(run -> run[at] = 0);
                    cursor = (at + 1) % regions;
                    written += region.leafBytes();
                } else if (actions.get(i) == Action.SPILL) {
                    spilled[at] = region.changedBytes();
                    written += region.changedBytes();
                } else if (region.inRuns()) {
                    throw new AssertionError("Newer data went beneath older");
                } else {
                    written += region.touchedBytes();
                }
            }
            runs.add(spilled);
            runs.removeIf(run -> Arrays.stream(run).sum() == 0);
            return written;
        }

        private Region measure(int region, double updates) {
            double touched = 1 - Math.exp(-updates * LEAF_BYTES / REGION_BYTES);
            return new Region(
                    REGION_BYTES,
                    (long) (touched * REGION_BYTES),
                    (long) (updates * ENTRY_BYTES),
                    0,
                    runs.stream().anyMatch(run -> run[region] > 0),
                    !runs.isEmpty() && runs.get(0)[region] > 0);
        }

        long treeBytes() {
            return (long) regions * REGION_BYTES;
        }

        long runBytes() {
            return runs.stream().flatMapToLong(Arrays::stream).sum();
        }
    }
}
