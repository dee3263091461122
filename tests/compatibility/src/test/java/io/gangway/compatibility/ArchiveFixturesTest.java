package io.gangway.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Options;
import io.gangway.Restore;
import io.gangway.Store;
import io.gangway.testing.Quiet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.transaction.xa.XAException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** What a stored backup and its archive must give. Do not edit an expectation to make a test pass. */
@ExtendWith(Quiet.class)
@ParameterizedClass
@MethodSource("io.gangway.compatibility.Fixture#archivedStores")
class ArchiveFixturesTest {
    @Parameter
    Fixture fixture;

    @TempDir
    Path home;

    private Restore restore;

    @BeforeEach
    void unpack() throws IOException {
        fixture.unpackTo(home);
        restore = Restore.of(home.resolve("backup"), home.resolve("archive"));
    }

    @Test
    void theBackupOpensAsAStore() throws XAException {
        assertHoldsAndGoesOn("backup", Options.builder(), 1);
    }

    @Test
    void aRestoreReachesTheEndThroughSeveralFiles() throws IOException, XAException {
        assertThat(Archives.filesIn(home.resolve("archive")))
                .filteredOn(file -> file.toString().endsWith(".archive"))
                .hasSizeGreaterThan(1);

        Restore.Result result = restore.into(home.resolve("restored"));

        assertThat(result.time())
                .isBetween(
                        fixture.writtenBetween().get(0),
                        fixture.writtenBetween().get(1));
        assertHoldsAndGoesOn("restored", Options.builder(), History.STEPS);
    }

    @Test
    void aRestoreStopsAtAnEarlierPositionOrTime() throws IOException, XAException {
        long position = Long.parseLong(Files.readString(home.resolve(ArchiveWriter.SECOND_STEP)));

        Restore.Result result = restore.through(position).into(home.resolve("by position"));

        assertThat(result.position()).isEqualTo(position);
        assertHoldsAndGoesOn("by position", Options.builder(), 2);
        assertThat(restore.before(result.time().plusNanos(1000))
                        .into(home.resolve("by time"))
                        .position())
                .isEqualTo(position);
    }

    @Test
    void theStoreContinuesItsArchiveSoThatTheOldBackupStillRollsForward() throws XAException {
        assertHoldsAndGoesOn("store", Options.builder().archive(home.resolve("archive")), History.STEPS);

        restore.into(home.resolve("restored"));

        assertHoldsAndGoesOn("restored", Options.builder(), History.STEPS + 1);
    }

    private void assertHoldsAndGoesOn(String name, Options.Builder options, int steps) throws XAException {
        try (Store store =
                Store.open(home.resolve(name), options.createIfMissing(false).build())) {
            History.assertHolds(store, steps);
            History.assertGoesOn(store, steps);
        }
    }
}
