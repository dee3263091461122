package io.gangway.jmh.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.latency.Load;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EngineTest {
    private static final Settings SMALL = new Settings(16, 4, Settings.Goal.TRANSACTIONS);
    private static final Dataset DATA = new Dataset(300);

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"BARE", "GANGWAY_ARCHIVED"})
    void whatAnAdapterWritesIsThereAfterReopening(Engine engine) throws Exception {
        try (Database database = engine.open(directory, SMALL)) {
            database.primeLog();
            Session session = database.session();
            DATA.write(session, Dataset.Order.RANDOM, 0);
            DATA.check(127, 0, session.get(Dataset.key(127)));
            database.session().put(Dataset.key(127), DATA.value(127, 1));
            DATA.check(127, 1, session.get(Dataset.key(127)));
            session.delete(Dataset.key(128));
        }
        try (Database database = engine.open(directory, SMALL)) {
            Session session = database.session();
            assertThat(session.get(Dataset.key(128))).isNull();
            assertThat(scan(session, 126, 3))
                    .containsExactly(DATA.value(126, 0), DATA.value(127, 1), DATA.value(129, 0));
            assertThat(scan(session, 299, 3)).containsExactly(DATA.value(299, 0));
        }
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"BARE", "GANGWAY_ARCHIVED"})
    void concurrentUpdatesAreNotLost(Engine engine) throws Exception {
        byte[][] keys = {Dataset.key(0)};
        try (Database database = engine.open(directory, SMALL)) {
            database.session().put(keys[0], new byte[] {0});
            Load.runAll(4, () -> {
                Session session = database.session();
                for (int i = 0; i < 5; i++) {
                    session.update(keys, values -> new byte[][] {{(byte) (values[0][0] + 1)}});
                }
            });
            assertThat(database.session().get(keys[0])).containsExactly(20);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"GANGWAY", "ROCKSDB", "JE", "H2"})
    void aTwoPhasePutIsCommitted(Engine engine) throws Exception {
        try (Database database = engine.open(directory, SMALL)) {
            database.session().putInTwoPhases(new BranchId(1, 1), Dataset.key(0), DATA.value(0, 0));
            assertThat(database.session().get(Dataset.key(0))).isEqualTo(DATA.value(0, 0));
        }
    }

    private static List<byte[]> scan(Session session, long from, int limit) throws Exception {
        List<byte[]> values = new ArrayList<>();
        session.scan(Dataset.key(from), limit, (key, value) -> values.add(value));
        return values;
    }
}
