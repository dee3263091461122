package io.gangway.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gangway.io.Call;
import io.gangway.testing.Quiet;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A failure names its seed; {@code -Dseed=N} starts from that one. */
@ExtendWith(Quiet.class)
class ArchiveSimulationTest {
    @Test
    void everyRestoreEqualsTheModel() {
        simulate(500);
    }

    @Test
    @Tag("long")
    void soDoAHundredThousand() {
        simulate(Long.getLong("restores", 100_000));
    }

    /** Goes on past the wanted restores while a state is lacking, but for no more than ten times as many. */
    private static void simulate(long restores) {
        Map<ArchiveSimulation.Met, Long> met = new EnumMap<>(ArchiveSimulation.Met.class);
        long first = Long.getLong("seed", 0);
        long seed = first;
        while (met.getOrDefault(ArchiveSimulation.Met.RESTORE_AFTER_A_LOSS, 0L)
                < (met.size() == ArchiveSimulation.Met.values().length ? restores : 10 * restores)) {
            new ArchiveSimulation(seed++, call -> false, met).run();
        }
        System.out.println("Seeds " + first + " to " + (seed - 1) + " met " + met);
        assertThat(met).containsOnlyKeys(ArchiveSimulation.Met.values());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ArchiveWriter.sync < Archiver.sync",
                "ArchiveWriter.writeMark < ArchiveWriter.sync",
                "ArchiveWriter.beginFile < Archiver.copy",
                "ArchiveWriter.adopt < ArchiveWriter.beginFile"
            })
    void theSimulationFailsWithoutTheSyncsOfASite(String site) {
        Predicate<Call> skipped = call ->
                String.join(" < ", call.callers(2)).replaceAll(":\\d+", "").equals(site);
        Throwable failure = catchThrowable(() -> LongStream.range(0, 40)
                .forEach(seed ->
                        new ArchiveSimulation(seed, skipped, new EnumMap<>(ArchiveSimulation.Met.class)).run()));

        assertThat(Stream.iterate(failure, Objects::nonNull, Throwable::getCause))
                .hasAtLeastOneElementOfType(BrokenPromise.class);
    }
}
