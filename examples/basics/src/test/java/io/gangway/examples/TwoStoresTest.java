package io.gangway.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TwoStoresTest {
    @ParameterizedTest
    @CsvSource({"BEFORE_THE_DECISION, 1000, 1000", "AFTER_THE_DECISION, 900, 1100", "AFTER_ONE_COMMIT, 900, 1100"})
    void aKilledTransferFollowsTheDecisionInBothStores(
            TwoStores.Moment moment, long east, long west, @TempDir Path directory) throws Exception {
        assertThat(TwoStores.killAndRecover(directory, moment)).containsExactly(east, west);
    }
}
