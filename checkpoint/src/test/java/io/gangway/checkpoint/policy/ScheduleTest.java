package io.gangway.checkpoint.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class ScheduleTest {
    private final Schedule schedule = new Schedule(1000, 10_000, 100);

    @Test
    void nothingIsDueWithinEveryBudget() {
        assertThat(schedule.due(999, 3000, 99)).isNull();
    }

    @Test
    void eachBudgetStartsACheckpointByItself() {
        assertThat(schedule.due(1000, 0, 0)).isEqualTo(Cause.TIME);
        assertThat(schedule.due(0, 5000, 0)).isEqualTo(Cause.LOG);
        assertThat(schedule.due(0, 0, 100)).isEqualTo(Cause.BUFFER);
    }

    @Test
    void theLogHasRoomForTheRecordsOfTwoCheckpoints() {
        assertThat(schedule.fill(schedule.maxLogBytes() / 2, 0)).isGreaterThan(Schedule.ALLOWED_FILL_WHEN_IDLE);
    }

    @Test
    void theFullestBudgetSetsThePace() {
        assertThat(schedule.target(300, 0.1)).isEqualTo(schedule.target(0, 0.3), within(1e-9));
        assertThat(schedule.target(300, 0.6)).isEqualTo(schedule.target(600, 0), within(1e-9));
    }

    @Test
    void aCheckpointAimsToEndBeforeTheNextIsDue() {
        assertThat(schedule.target(500, 0.5)).isLessThan(1);
        assertThat(schedule.target(900, 0)).isGreaterThan(1);
        assertThat(schedule.target(0, 0.9)).isGreaterThan(1);
    }

    @Test
    void writersGainRoomInSmallStepsUpToTheBudget() {
        for (int percent = 1; percent <= 100; percent++) {
            double gained = Schedule.allowedFill(percent / 100.0) - Schedule.allowedFill((percent - 1) / 100.0);
            assertThat(gained).isStrictlyBetween(0.0, 0.01);
        }
        assertThat(Schedule.allowedFill(1)).isEqualTo(1, within(1e-9));
    }

    @Test
    void aCheckpointOnScheduleNeverHoldsWritersBack() {
        for (double fill = 0; fill <= Schedule.FINISH; fill += 0.01) {
            assertThat(Schedule.allowedFill(schedule.target(0, fill))).isGreaterThan(fill);
        }
    }
}
