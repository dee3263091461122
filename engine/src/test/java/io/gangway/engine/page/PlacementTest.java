package io.gangway.engine.page;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Stretches have eight blocks here. */
class PlacementTest {
    private static final int FILE_BLOCKS = 1000;

    private final BitSet taken = new BitSet();

    @BeforeEach
    void fill() {
        taken.set(0, FILE_BLOCKS);
    }

    @Test
    void eachLifetimeFillsAStretchOfItsOwnAndSmallHolesAreLeft() {
        taken.clear(10, 13);
        taken.clear(100, 108);
        taken.clear(200, 208);
        Placement placement = new Placement(taken, 8, FILE_BLOCKS);

        assertThat(Stream.of(Lifetime.RUN, Lifetime.SWEPT, Lifetime.RUN, Lifetime.SWEPT, Lifetime.SHORT)
                        .map(kind -> take(placement, kind)))
                .containsExactly(100, 200, 101, 201, FILE_BLOCKS);
        placement.finish();
        assertThat(taken.nextClearBit(100))
                .as("the rest of a stretch is free again")
                .isEqualTo(102);
    }

    @Test
    void onceHolesAreManyTheLargestAreUsedBeforeTheFilesGrow() {
        IntStream.range(0, 400).forEach(hole -> taken.clear(2 * hole));
        taken.clear(900, 905);

        assertThat(take(new Placement(taken, 8, FILE_BLOCKS), Lifetime.RUN)).isEqualTo(900);
    }

    @Test
    void packingTakesTheFirstHole() {
        taken.clear(10);
        taken.clear(100, 108);

        assertThat(take(new Placement(taken, 1, FILE_BLOCKS), Lifetime.RUN)).isEqualTo(10);
    }

    private int take(Placement placement, Lifetime lifetime) {
        int block = placement.place(1, lifetime);
        taken.set(block);
        return block;
    }
}
