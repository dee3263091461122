package io.gangway.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.cluster.Node;
import io.gangway.testing.Quiet;
import java.io.IOException;
import java.nio.file.Path;
import javax.transaction.xa.XAException;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What a stored member of a cluster must hold. Do not edit an expectation to make a test pass. */
@ExtendWith(Quiet.class)
class MemberFixturesTest {
    @ParameterizedTest
    @MethodSource("io.gangway.compatibility.Fixture#members")
    void aNodeAppliesTheEntriesThatItsStoreLacksAndGoesOn(Fixture fixture, @TempDir Path directory)
            throws IOException, XAException {
        fixture.unpackTo(directory);
        assertStoreHolds(directory, 1);

        try (Node node = LoneNode.open(directory)) {
            assertThat(node.members()).containsExactly(LoneNode.ADDRESS);
            History.assertHolds(node.store(), History.STEPS);
            History.assertGoesOn(node.store(), History.STEPS);
        }

        assertStoreHolds(directory, History.STEPS + 1);
    }

    private static void assertStoreHolds(Path directory, int steps) {
        try (Store store =
                Store.open(directory, Options.builder().readOnly(true).build())) {
            History.assertHolds(store, steps);
        }
    }
}
