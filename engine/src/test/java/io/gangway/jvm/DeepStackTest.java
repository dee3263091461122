package io.gangway.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Range;
import io.gangway.Table;
import io.gangway.testing.StoreFixture;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Users' threads whose stacks are nearly full. Each call is tried at every depth on the way back from an overflow. */
class DeepStackTest extends StoreFixture {
    @Test
    void aReaderThatOverflowsWhileItSortsHarmsNobody() throws Exception {
        for (int round = 0; round < 2; round++) {
            Table<Integer, Long> numbers = store.table("numbers" + round, Codecs.INT, Codecs.LONG);
            store.first(table, Range.all());
            store.update(tx -> IntStream.range(0, 500).forEach(key -> tx.put(numbers, key * 7 % 500, 1L)));

            assertThat(overflowsUntilItWorks(() -> store.first(numbers, Range.all())))
                    .isPositive();

            store.put(numbers, 500, 1L);
            assertThat(keys(store.scan(numbers, Range.all()))).hasSize(501).isSorted();
        }
    }

    @Test
    void aWriterThatOverflowsDoesNotStopTheStore() throws Exception {
        put("warm", 1);

        assertThat(overflowsUntilItWorks(() -> put("deep", 1))).isPositive();

        put("after", 1);
        crash();
        assertThat(contents()).containsOnlyKeys("warm", "deep", "after");
    }

    private static int overflowsUntilItWorks(Runnable call) throws Exception {
        int[] tries = {0};
        FutureTask<Void> task = new FutureTask<>(
                () -> descend(() -> {
                    tries[0]++;
                    call.run();
                }),
                null);
        new Thread(null, task, "deep", 200 * 1024).start();
        task.get();
        return tries[0] - 1;
    }

    private static void descend(Runnable call) {
        try {
            descend(call);
        } catch (StackOverflowError e) {
            call.run();
        }
    }
}
