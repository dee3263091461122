package io.gangway.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.engine.common.HistoryPoint;
import io.gangway.io.Clock;
import org.junit.jupiter.api.Test;

class RosterTest {
    private long durable;
    private final Marks marks = new Marks(HistoryPoint.START, () -> durable, Clock.SYSTEM);
    private final Roster<String, Roster.Member> roster = new Roster<>(marks);

    /** Otherwise a committed transaction could leave the list while reads still show the values from before it. */
    @Test
    void aRecordThatIsFlushedWhileItIsBeingAppliedChangesTheListOnlyAfterwards() {
        Roster.Member member = new Roster.Member(1) {};
        durable = 1;
        roster.add("a", member);
        assertThat(roster.durable()).isEmpty();
        marks.advance(1, 0, 0);

        durable = 2;
        roster.remove("a", 2);
        roster.forgetDurablyRemoved();
        assertThat(roster.durable()).containsExactly(member);
        marks.advance(2, 0, 0);

        assertThat(roster.durable()).isEmpty();
    }
}
