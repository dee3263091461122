package io.gangway.engine.buffer;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.engine.batch.Batch;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.LayerSource;
import io.gangway.io.Concurrently;
import io.gangway.testing.Seeds;
import io.gangway.testing.Task;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Readers without locks, racing the one writer while its index and arrays grow. */
class WriteBufferTest {
    private static final int KEYS = 20_000;
    private static final int ROUNDS = 3;
    private static final int WINDOW = 8;

    private final WriteBuffer buffer = new WriteBuffer(1, null);
    private final AtomicInteger applied = new AtomicInteger();
    private final AtomicInteger reads = new AtomicInteger();

    /** The key at index i is written by the LSNs i + 1, i + 1 + KEYS and so on, each with its LSN as the value. */
    private final List<Integer> order =
            new ArrayList<>(IntStream.range(0, KEYS).boxed().toList());

    private final int[] firstLsn = new int[KEYS];

    static LongStream seeds() {
        return Seeds.first(4);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aReaderSeesExactlyTheRecordsUpToItsLsn(long seed) {
        Collections.shuffle(order, new Random(seed));
        IntStream.range(0, KEYS).forEach(i -> firstLsn[order.get(i)] = i + 1);
        List<Task<Void>> readers = Task.start(3, thread -> {
            Random random = new Random(seed * 3 + thread);
            for (int lsn; (lsn = applied.get()) < ROUNDS * KEYS; reads.incrementAndGet()) {
                // Around the key that the writer is adding at this moment.
                int from = Math.max(0, Math.min(KEYS - WINDOW, order.get(lsn % KEYS) - random.nextInt(WINDOW)));
                check(from, lsn, random.nextBoolean());
            }
        });
        for (int lsn = 1; lsn <= ROUNDS * KEYS; lsn++) {
            byte[] key = key(order.get((lsn - 1) % KEYS));
            ByteBuffer record = Batch.allocate(Batch.putBytes(key, Integer.BYTES));
            Batch.put(record, key, Codecs.INT.encode(lsn));
            buffer.apply(lsn, record.array());
            applied.set(lsn);
            if (lsn % 5000 == 1) {
                int before = reads.get();
                Concurrently.awaitThat(
                        () -> reads.get() > before || readers.get(0).isDone());
            }
        }
        readers.forEach(Task::join);
    }

    private void check(int from, int lsn, boolean forward) {
        List<Integer> expected = new ArrayList<>();
        for (int key = from; key < from + WINDOW; key++) {
            Integer version = lsn < firstLsn[key] ? null : lsn - (lsn - firstLsn[key]) % KEYS;
            byte[] value = buffer.get(key(key), lsn, deadline -> false);
            assertThat(value == null ? null : Codecs.INT.decode(value)).isEqualTo(version);
            if (version != null) {
                expected.add(forward ? expected.size() : 0, version);
            }
        }
        KeyRange range = new KeyRange(key(from), key(from + WINDOW));
        LayerSource layer = buffer.scan(range, forward ? Direction.FORWARD : Direction.REVERSE, lsn);
        List<Integer> scanned = new ArrayList<>();
        for (layer.seek(forward ? range.lower() : range.upper()); layer.key() != null; layer.advance()) {
            scanned.add(Codecs.INT.decode(layer.value()));
        }
        assertThat(scanned).isEqualTo(expected);
    }

    private static byte[] key(int number) {
        return Codecs.LONG.encode((long) number);
    }
}
