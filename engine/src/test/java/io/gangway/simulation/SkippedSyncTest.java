package io.gangway.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.gangway.io.Call;
import io.gangway.testing.Quiet;
import io.gangway.wal.SyncMethod;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * The check on the checks: a sync that the simulation does not miss is either needless or untested.
 *
 * <p>A site is a line that syncs, with the line that called it. Sites are found by running, so a new one is tested too.
 */
@ExtendWith(Quiet.class)
class SkippedSyncTest {
    /** Sites that no promise rests on, without their line numbers. */
    private static final Set<String> SPARE = Set.of(
            // A write of zeros that only tries O_DIRECT out.
            "FrameWriter.proveDirect < Log.startWriting",
            // A backup needs this line. A new store's opening goes on to sync the directory again.
            "StoreDirectory.build < StoreDirectory.lock");

    /** A run that skips the syncs which match. */
    private interface Trial extends Consumer<Predicate<Call>> {}

    @TestFactory
    Stream<DynamicTest> theSimulationFailsWithoutTheSyncsOfAnyOneSite() {
        Map<String, Set<Trial>> trialsBySite = new TreeMap<>();
        for (Trial trial : scriptedTrials()) {
            trial.accept(call -> {
                trialsBySite
                        .computeIfAbsent(site(call), site -> new LinkedHashSet<>())
                        .add(trial);
                return false;
            });
        }
        trialsBySite.keySet().removeIf(site -> SPARE.contains(site.replaceAll(":\\d+", "")));
        assertThat(trialsBySite).hasSizeGreaterThan(20);
        return trialsBySite.keySet().stream()
                .map(site -> dynamicTest(site, () -> assertMissed(site, trialsBySite.get(site))));
    }

    private static void assertMissed(String site, Set<Trial> scripted) {
        Stream<Trial> seeded = LongStream.range(0, 50).mapToObj(seed -> skip -> new Simulation(seed, skip).run());
        boolean missed = Stream.concat(scripted.stream(), seeded).anyMatch(trial -> breaksAPromise(trial, site));
        assertThat(missed).as("whether the simulation fails without %s", site).isTrue();
    }

    /** Only the oracle's verdict counts. Any other failure is a fault in the store or the simulation, and is thrown. */
    private static boolean breaksAPromise(Trial trial, String site) {
        try {
            trial.accept(call -> site(call).equals(site));
            return false;
        } catch (AssertionError failure) {
            if (Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                    .noneMatch(BrokenPromise.class::isInstance)) {
                throw failure;
            }
            return true;
        }
    }

    private static List<Trial> scriptedTrials() {
        List<Trial> trials = new ArrayList<>();
        for (Script script : List.of(Script.TWO_CRASHES, Script.SEGMENTS, Script.MAINTENANCE, Script.ERASURE)) {
            trials.add(skip -> new Simulation(0, skip).run(SyncMethod.FDATASYNC, script));
        }
        trials.add(skip -> new Simulation(0, skip).run(SyncMethod.DIRECT, Script.COMMITS));
        return trials;
    }

    private static String site(Call call) {
        return String.join(" < ", call.callers(2));
    }
}
