package io.gangway;

import static io.gangway.testing.Bytes.KIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.io.Call.Kind;
import io.gangway.testing.Rows;
import io.gangway.testing.StoreFixture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The page files against the users' bytes, in a store eight times its write buffer. */
class SpaceTest extends StoreFixture {
    private static final int COUNT = 40_000;
    private static final int VALUE_BYTES = 200;
    private static final int SCATTERED = 7919;
    private static final int COMMITS_IN_HALF_A_BUFFER = 10;

    private Rows rows;

    @BeforeEach
    void load() {
        rows = Rows.of(store, COUNT, VALUE_BYTES).write(0);
        store.checkpoint();
    }

    /** Checkpoints between transactions, since one whose thread stalls beside a checkpoint holds a tree of its own. */
    private void overwrite(int version) {
        AtomicInteger commits = new AtomicInteger();
        rows.write(version, version % 2 == 0 ? 1 : SCATTERED, () -> {
            if (commits.incrementAndGet() % COMMITS_IN_HALF_A_BUFFER == 0) {
                store.checkpoint();
            }
        });
        store.checkpoint();
    }

    @Test
    void overwritingEverythingReusesSpace() {
        for (int version = 1; version <= 6; version++) {
            overwrite(version);
            // Runs may take a quarter of the tree, holes an eighth of the files, and a round a twelfth.
            assertThat(pageBytes() / (double) rows.userBytes()).isLessThan(1.8);
        }
    }

    @Test
    void aSnapshotHoldsOnlyThePagesOfItsOwnTree() {
        try (Snapshot snapshot = store.snapshot()) {
            for (int version = 1; version <= 6; version++) {
                overwrite(version);
                assertThat(pageBytes() / (double) rows.userBytes()).isLessThan(3);
            }
            rows.assertVersion(snapshot, 0);
        }
    }

    @Test
    void compactionGivesBackTheSpaceOfScatteredDeletes() {
        store.update(tx ->
                IntStream.range(0, COUNT).filter(key -> key % 10 > 0).forEach(key -> tx.delete(rows.table(), key)));
        store.compact();
        assertThat(pageBytes() / (rows.userBytes() / 10.0)).isLessThan(1.5);
        assertThat(keys(store.scan(rows.table(), Range.all()))).hasSize(COUNT / 10);
        store.verify();
    }

    @Test
    void compactionMovesLargeValuesToo() {
        Table<Integer, byte[]> large = store.table("large", Codecs.INT, Codecs.BYTES);
        IntStream.range(0, 10).forEach(key -> store.put(large, key, new byte[100 * KIB]));
        store.checkpoint();
        store.dropTable("rows");
        store.compact();
        assertThat(pageBytes() / (1000.0 * KIB)).isLessThan(1.5);
        store.verify();
    }

    @Test
    void aDeletedRangeIsFreedWithoutReadingItsLeaves() {
        reopen();
        AtomicInteger reads = new AtomicInteger();
        disk.faults().beforeEachCall(call -> reads.addAndGet(call.is(Kind.READ, "pages-") ? 1 : 0));
        store.update(tx -> tx.deleteRange(Rows.of(store, COUNT, VALUE_BYTES).table(), Range.from(10)));
        store.checkpoint();
        assertThat(reads).hasValueLessThan(100);
        assertThat(store.stats().liveBytes()).isLessThan(64 * KIB);
        store.verify();
    }
}
