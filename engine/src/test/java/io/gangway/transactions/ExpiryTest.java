package io.gangway.transactions;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.MIB;
import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
import org.junit.jupiter.api.Test;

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
                usual.youngNanos());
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
}
