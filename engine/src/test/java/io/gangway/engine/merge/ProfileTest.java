package io.gangway.engine.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class ProfileTest {
    private final Profile profile = new Profile();

    @Test
    void theFirstMergeIsMeasuredByItsKeys() {
        assertThat(profile.progress(0.3, 0)).isCloseTo(0.3, within(0.001));
    }

    @Test
    void theNextIsMeasuredByWhereTheLastWroteItsBytes() {
        mergeWithAllBytesInTheFirstQuarter(100 << 20);

        assertThat(profile.progress(0.125, 50 << 20)).isBetween(0.4, 0.5);
        assertThat(profile.progress(0.25, 100 << 20)).isBetween(0.85, 0.95);
        assertThat(profile.progress(0.9, 100 << 20)).isStrictlyBetween(profile.progress(0.8, 100 << 20), 1.0);
    }

    @Test
    void aPatternThatNoLongerHoldsIsOutvoted() {
        mergeWithAllBytesInTheFirstQuarter(100 << 20);

        assertThat(profile.progress(0.25, 25 << 20)).isCloseTo(0.25, within(0.001));
    }

    @Test
    void aSmallMergeIsNoPattern() {
        mergeWithAllBytesInTheFirstQuarter(1 << 20);

        assertThat(profile.progress(0.25, 100 << 20)).isCloseTo(0.25, within(0.001));
    }

    private void mergeWithAllBytesInTheFirstQuarter(long bytes) {
        profile.start();
        for (int key = 0; key < 1000; key++) {
            profile.progress(key / 1000.0, bytes * Math.min(key, 250) / 250);
        }
        profile.finish();
        profile.start();
    }
}
