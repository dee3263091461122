package io.gangway.checkpoint.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import io.gangway.checkpoint.Pacing;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SyncPolicyTest {
    @Test
    void adaptiveSleepsAsLongAsASyncThatWasSlowAgainstRecentOnes() {
        assertThat(sleep(Pacing.adaptive(), 201, 100)).isEqualTo(201);
        assertThat(sleep(Pacing.adaptive(), 200, 100)).isZero();
    }

    @Test
    void adaptiveDoesNotJudgeTheFirstSync() {
        assertThat(sleep(Pacing.adaptive(), 1_000_000_000, 0)).isZero();
    }

    @Test
    void anExplicitThresholdIgnoresRecentSyncs() {
        Pacing pacing = Pacing.adaptive(Duration.ofNanos(100), 0.5);
        assertThat(sleep(pacing, 100, 1)).isZero();
        assertThat(sleep(pacing, 120, 1000)).isEqualTo(60);
    }

    @Test
    void fixedSleepsEquallyLongAfterEverySync() {
        Pacing pacing = Pacing.fixed(Duration.ofNanos(7));
        assertThat(sleep(pacing, 0, 100)).isEqualTo(7);
        assertThat(sleep(pacing, 10_000, 100)).isEqualTo(7);
    }

    @Test
    void noneNeverSleeps() {
        assertThat(sleep(Pacing.none(), 10_000, 1)).isZero();
    }

    @Test
    void hugeSettingsDoNotOverflow() {
        assertThat(sleep(Pacing.fixed(ChronoUnit.FOREVER.getDuration()), 1, 1)).isPositive();
        assertThat(sleep(Pacing.adaptive(Duration.ZERO, Double.MAX_VALUE), 2, 1))
                .isPositive();
    }

    @ParameterizedTest
    @ValueSource(doubles = {-1, Double.NaN, Double.POSITIVE_INFINITY})
    void aSenselessRatioIsRefused(double ratio) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Pacing.adaptive(Duration.ZERO, ratio))
                .withMessageContaining("ratio");
    }

    @Test
    void aNegativeOrNullDurationIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> Pacing.fixed(Duration.ofNanos(-1)));
        assertThatIllegalArgumentException().isThrownBy(() -> Pacing.adaptive(Duration.ofNanos(-1), 1));
        assertThatNullPointerException().isThrownBy(() -> Pacing.fixed(null));
        assertThatNullPointerException().isThrownBy(() -> Pacing.adaptive(null, 1));
    }

    private static long sleep(Pacing pacing, long syncNanos, long recentNanos) {
        return ((SyncPolicy) pacing).sleepNanos(syncNanos, recentNanos);
    }
}
