package io.gangway.transactions;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.MIB;
import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.PreparedTransaction;
import io.gangway.SnapshotExpiredException;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.engine.common.Sizes;
import io.gangway.io.Environment;
import io.gangway.io.SteppedClock;
import io.gangway.testing.StoreFixture;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who expires when old buffers pass their limit, on a stepped clock and with no threads. */
class ExpiryTest extends StoreFixture {
    private final SteppedClock clock = new SteppedClock();

    @Override
    protected Store openAt(Path directory) {
        Sizes usual = Sizes.DEFAULT;
        Sizes small = new Sizes(
                usual.pageFileBytes(),
                usual.roundBytes(),
                usual.smallestSliceBytes(),
                usual.largestSliceBytes(),
                usual.writeBytes(),
                usual.openPageFiles(),
                /* retainedBytes= */ MIB,
                usual.youngNanos(),
                usual.stretchBytes(),
                usual.archiveFileBytes(),
                usual.sweep());
        return TestStores.open(directory, options.build(), new Environment(disk, clock, false), small);
    }

    @Test
    void oneLargeCommitEndsOnlyAReaderThatIsReallyOld() {
        Transaction tx = reading("a");
        store.put(store.table("blobs"), bytes(1), new byte[3 * MIB]);
        clock.advance(Duration.ofSeconds(20));
        store.checkpoint();
        put("b", 1);
        store.checkpoint();
        tx.get(table, "a");

        clock.advance(Duration.ofSeconds(20));
        store.checkpoint();

        assertThatThrownBy(() -> tx.get(table, "a")).isInstanceOf(SnapshotExpiredException.class);
    }

    @Test
    void aCheckpointWaitsForAYoungReaderAndEndsItOnlyAfterASecond() {
        Table<byte[], byte[]> blobs = store.table("blobs");
        long began = clock.nanos();
        Transaction tx = reading("a");

        for (int i = 0; i < 3; i++) {
            store.put(blobs, bytes(i), new byte[600 * KIB]);
            store.checkpoint();
        }

        assertThatThrownBy(() -> tx.get(table, "a")).isInstanceOf(SnapshotExpiredException.class);
        assertThat(Duration.ofNanos(clock.nanos() - began)).isBetween(Duration.ofSeconds(1), Duration.ofSeconds(2));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCommitThatWaitsKeepsNoBuffersAndStillMeetsItsConflict(boolean conflicts) {
        Table<byte[], byte[]> blobs = store.table("blobs");
        PreparedTransaction prepared = writing("b").prepare(bytes(1));
        Transaction tx = reading("a");
        tx.put(table, "b", 2L);
        CompletableFuture<Void> commit = tx.commitAsync();
        put(conflicts ? "a" : "other", 1);

        for (int i = 0; i < 4; i++) {
            store.put(blobs, bytes(i), new byte[600 * KIB]);
            store.checkpoint();
        }
        assertThat(TestStores.engine(store).state().account().heldBytes()).isZero();
        prepared.commit();
        TestStores.step(store);
        store.sync();
        TestStores.step(store);

        assertThat(commit).isDone();
        assertThat(commit.isCompletedExceptionally()).isEqualTo(conflicts);
        assertThat(get("b")).isEqualTo(conflicts ? 1 : 2);
    }
}
