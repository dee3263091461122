package io.gangway.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.testing.Quiet;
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
        simulate(12_000);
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

    /** Goes on past the wanted crashes while a rare state is lacking, but for no more than three times as many. */
    private static void simulate(long wantedCrashes) {
        long first = Long.getLong("seed", 0);
        long seed = first;
        long crashes = 0;
        RareStates met = new RareStates();
        while (crashes < (met.neverMet().isEmpty() ? wantedCrashes : 3 * wantedCrashes)) {
            crashes += new Simulation(seed, met).run();
            if ((++seed - first) % 20 == 0) {
                System.out.println("Seeds " + first + " to " + (seed - 1) + ": " + crashes + " crashes");
            }
        }
        System.out.println("Seeds " + first + " to " + (seed - 1) + ": " + crashes + " crashes, which met " + met);
        assertThat(met.neverMet())
                .as("states that the simulation never reached")
                .isEmpty();
    }
}
