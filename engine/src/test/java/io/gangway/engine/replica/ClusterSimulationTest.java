package io.gangway.engine.replica;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.testing.Quiet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A failure names its seed; {@code -Dseed=N} starts from that one. */
@ExtendWith(Quiet.class)
class ClusterSimulationTest {
    private static final List<String> WANTED = List.of(
            "Write DONE",
            "Write CONFLICT",
            "Write AGAIN",
            "Write TURN",
            "Piece DONE",
            "Resolve DONE",
            "TakeTurn DONE",
            "EndTurn DONE",
            "a batch of several",
            "a repeated batch",
            "a crash",
            "a crash in a copy",
            "a copy",
            "UnavailableException",
            "SnapshotExpiredException",
            "an unknown outcome that was COMMITTED",
            "an unknown outcome that was NOT_COMMITTED");

    @Test
    void replicasThatCrashStayIdenticalAndSerializable() {
        simulate(8);
    }

    @Test
    @Tag("long")
    void soDoThoseOfThousandsOfSeeds() {
        simulate(Long.getLong("seeds", 2000));
    }

    /** Goes on past the wanted seeds while a state is lacking, but for no more than five times as many. */
    private static void simulate(long seeds) {
        long first = Long.getLong("seed", 0);
        Map<String, Long> met = new TreeMap<>();
        long seed = first;
        for (; seed - first < (met.keySet().containsAll(WANTED) ? seeds : 5 * seeds); seed++) {
            try {
                new ClusterSimulation(seed, state -> met.merge(state, 1L, Long::sum)).run();
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("Seed " + seed + ": " + e, e);
            }
        }
        System.out.println("Seeds " + first + " to " + (seed - 1) + " met " + met);
        assertThat(met.keySet()).containsAll(WANTED);
    }
}
