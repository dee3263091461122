package io.gangway.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A failure names its seed; {@code -Dseed=N} starts from that one. */
@ExtendWith(Quiet.class)
class SimulationTest {
    @Test
    void thousandsOfCrashesLoseNothing() {
        simulate(6_000);
    }

    @Test
    @Tag("long")
    void aMillionCrashesLoseNothing() {
        simulate(Long.getLong("crashes", 1_000_000));
    }

    @Test
    void aSeedReplaysTheSameCalls() {
        assertThat(syncsOf(2)).isNotEmpty().isEqualTo(syncsOf(2));
    }

    private static List<String> syncsOf(long seed) {
        List<String> syncs = new ArrayList<>();
        new Simulation(seed, call -> !syncs.add(call.toString())).run();
        return syncs;
    }

    private static void simulate(long wantedCrashes) {
        long first = Long.getLong("seed", 0);
        long crashes = 0;
        for (long seed = first; crashes < wantedCrashes; seed++) {
            crashes += new Simulation(seed).run();
            if (crashes >= wantedCrashes || (seed - first) % 20 == 19) {
                System.out.println("Seeds " + first + " to " + seed + ": " + crashes + " crashes");
            }
        }
    }
}
