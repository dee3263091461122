package io.gangway.engine.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Range;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.io.Call;
import io.gangway.io.Concurrently;
import io.gangway.testing.RunsFixture;
import io.gangway.testing.Task;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A run that is spilled during a compaction outlives it, so its bounds must not spell what the compaction erases. */
class RunsErasureTest extends RunsFixture {
    private static final String SECRET = "#secret#";

    @ParameterizedTest(name = "after {0} roots")
    @ValueSource(ints = {1, 4, 8, 12})
    void aRunThatIsSpilledDuringACompactionKeepsNoDeletedKeyAsItsBound(int roots) {
        Table<String, String> names = store.table("names", Codecs.STRING, Codecs.STRING);
        putEach(names, "", "old");
        putEach(names, SECRET, "old");
        store.checkpoint();
        store.update(tx -> IntStream.range(0, KEYS).forEach(i -> tx.delete(names, key(i, SECRET))));
        store.checkpoint();
        Thread compactor = Thread.currentThread();
        AtomicInteger rootWrites = new AtomicInteger();
        List<Task<Void>> checkpoints = new ArrayList<>();
        disk.faults().beforeEachCall(call -> {
            if (Thread.currentThread() == compactor
                    && call.is(Call.Kind.WRITE, "root")
                    && rootWrites.incrementAndGet() == 2 * roots) {
                Task.run(() -> putEach(names, "", "new")).join();
                checkpoints.add(Task.run(store::checkpoint));
                Concurrently.awaitThat(TestStores.engine(store).checkpointer()::isWanted);
            }
        });

        store.compact();

        assertThat(checkpoints).hasSize(1).allSatisfy(Task::join);
        assertThat(disk.contents().values().stream()
                        .filter(file -> new String(file.array(), StandardCharsets.ISO_8859_1).contains(SECRET))
                        .count())
                .as("files with a deleted key")
                .isZero();
        assertThat(store.count(names, Range.all())).isEqualTo(KEYS);
        assertThat(IntStream.range(0, KEYS))
                .allMatch(i -> store.get(names, key(i, "")).startsWith("new"));
        store.verify();
    }

    private void putEach(Table<String, String> names, String suffix, String value) {
        store.update(tx -> IntStream.range(0, KEYS).forEach(i -> tx.put(names, key(i, suffix), value.repeat(30))));
    }

    private static String key(int number, String suffix) {
        return "%04d".formatted(number) + suffix;
    }
}
