package io.gangway.transactions;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.MIB;
import static io.gangway.testing.Bytes.bytes;
import static io.gangway.testing.Bytes.noise;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.PreparedTransaction;
import io.gangway.Transaction;
import io.gangway.testing.Rows;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("large")
class LargePreparedTest extends StoreFixture {
    private static final int THREADS = 20;
    private static final int LOG_BYTES = 64 * MIB;

    @BeforeEach
    void enlarge() {
        reopen(options.writeBufferBytes(16 * MIB).maxLogBytes(LOG_BYTES).lockTimeout(Duration.ofMillis(1)));
    }

    @Test
    void aHundredThousandAtOnceSurviveACheckpointAndACrash() {
        int count = 100_000;
        Task.inParallel(THREADS, thread -> {
            for (int i = thread; i < count; i += THREADS) {
                writing("key" + i).prepare(Codecs.INT.encode(i));
            }
        });
        store.checkpoint();
        crash();
        List<PreparedTransaction> prepared = store.prepared();
        assertThat(prepared).hasSize(count);
        assertConflicts(() -> put("key99999", 2));
        Task.inParallel(THREADS, thread -> {
            for (int i = thread; i < count; i += THREADS) {
                prepared.get(i).commit();
            }
        });
        crash();
        assertThat(contents()).hasSize(count);
        assertThat(store.prepared()).isEmpty();
    }

    @Test
    void oneOf100MibSurvivesACrashACheckpointAndAnotherCrash() {
        Rows rows = Rows.of(store, 100, MIB);
        Transaction tx = store.begin();
        for (int key = 0; key < rows.count(); key++) {
            tx.put(rows.table(), key, rows.value(key, 1));
        }
        tx.prepare(bytes(1));
        crash();
        store.checkpoint();
        crash();
        store.prepared().get(0).commit();
        crash();
        Rows.of(store, 100, MIB).assertVersion(1);
    }

    @Test
    void withOneInDoubtWhile2GibAreLoggedTheLogStaysInBudget() {
        writing("a").prepare(bytes(1));
        byte[] value = noise(1, 256 * KIB);
        long peakBytes = 0;
        for (int i = 0; i < 8192; i++) {
            store.put(store.table("raw"), bytes(i % 8), value);
            peakBytes = Math.max(peakBytes, logBytes());
        }
        System.out.printf("The log peaked at %.1f MiB%n", peakBytes / (double) MIB);
        assertThat(peakBytes).isLessThanOrEqualTo(LOG_BYTES);
        crash();
        store.prepared().get(0).commit();
        assertThat(get("a")).isEqualTo(1);
    }
}
