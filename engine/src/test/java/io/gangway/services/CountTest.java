package io.gangway.services;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codec;
import io.gangway.Codecs;
import io.gangway.Estimate;
import io.gangway.Range;
import io.gangway.Transaction;
import io.gangway.io.Call;
import io.gangway.testing.Rows;
import io.gangway.testing.RunsFixture;
import java.nio.ByteBuffer;
import java.util.Collection;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;

/** {@code count} and {@code estimate}. */
class CountTest extends RunsFixture {
    @Test
    void aCountDecodesNothingAndIsIsolatedAsAScanIs() {
        Codec<Long> undecodable = Codec.of(Codecs.LONG::encode, bytes -> {
            throw new AssertionError("decoded");
        });
        putAll("a", "b", "c");
        try (Transaction tx = writing("bb")) {
            tx.delete(table, "a");
            assertThat(tx.count(store.table(TABLE, Codecs.STRING, undecodable), Range.before("c")))
                    .isEqualTo(2);
            put("aa", 1);
            assertConflicts(tx::commit);
        }
    }

    @Test
    void smallRangesAreEstimatedExactlyThroughEveryLayer() {
        spill();
        change();
        store.update(tx -> tx.deleteRange(rows, Range.between(40, 60)));
        model.subMap(40, 60).clear();

        for (int from = 0; from < KEYS; from += 37) {
            Estimate estimate = store.estimate(rows, Range.between(from, from + 100));
            Collection<ByteBuffer> values = model.subMap(from, from + 100).values();

            assertThat(estimate.keys())
                    .isEqualTo(values.size())
                    .isEqualTo(store.count(rows, Range.between(from, from + 100)));
            assertThat(estimate.bytes())
                    .isEqualTo(values.stream()
                            .mapToLong(value -> Integer.BYTES + value.remaining())
                            .sum());
        }
    }

    @Test
    void largeRangesAreEstimatedCloselyWhereverTheirKeysLie() {
        Rows many = Rows.of(store, 5000, 20).write(1, 7);
        assertEstimates(5000, 24);
        store.checkpoint();
        assertEstimates(5000, 24);
        many.write(2, 11);
        assertEstimates(5000, 24);
        store.update(tx -> tx.deleteRange(rows, Range.from(2500)));
        assertEstimates(2500, 24);
    }

    @Test
    void theReadsOfAnEstimateDoNotGrowWithTheRange() {
        long few = readsOfAnEstimate(10_000);
        long many = readsOfAnEstimate(100_000);

        assertThat(many).isLessThan(2 * few).isLessThan(300);
    }

    private long readsOfAnEstimate(int count) {
        Rows.of(store, count, 100).write(1);
        store.compact();
        reopen();
        return disk.faults().count(call -> call.is(Call.Kind.READ, "pages-"), () -> assertEstimates(count, 104));
    }

    private void assertEstimates(long keys, long bytesEach) {
        Estimate estimate = store.estimate(rows, Range.all());
        assertThat(estimate.keys()).isCloseTo(keys, Percentage.withPercentage(20));
        assertThat(estimate.bytes()).isCloseTo(keys * bytesEach, Percentage.withPercentage(20));
    }
}
