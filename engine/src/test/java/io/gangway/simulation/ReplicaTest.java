package io.gangway.simulation;

import static io.gangway.testing.Bytes.bytes;
import static io.gangway.testing.Bytes.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.ConflictException;
import io.gangway.Durability;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.engine.Engine;
import io.gangway.engine.admin.Admin;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.spi.BranchStore;
import io.gangway.engine.spi.BranchTransaction;
import io.gangway.engine.spi.PreparedBranch;
import io.gangway.io.Text;
import io.gangway.testing.Quiet;
import io.gangway.testing.Seeds;
import io.gangway.testing.SmallSizes;
import io.gangway.wal.SyncMethod;
import io.gangway.wal.core.RecordReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A record alone determines the state: a second store that is fed only the first one's records equals it after each.
 * The second has other sizes, and checkpoints, restarts and crashes at times of its own.
 */
@ExtendWith(Quiet.class)
class ReplicaTest {
    private static final int KEYS = 16;

    private final Machine leading = new Machine(0, new RareStates());
    private final Life leader = new Life(leading);
    private Machine following = new Machine(1, new RareStates());
    private Store replica;
    private long fedThrough;
    private int recordsWithLocks;

    static LongStream seeds() {
        return Seeds.first(4);
    }

    @BeforeEach
    void openBoth() {
        leader.open(SyncMethod.FDATASYNC);
        // A compaction would remove expired keys itself, and erase the records of that before they were fed.
        leader.beforeCompaction = () -> {
            leader.pass(Duration.ZERO);
            feed();
        };
        following.sizes = SmallSizes.SMALLEST;
        openReplica();
    }

    @AfterEach
    void closeBoth() {
        replica.close();
        leader.store().close();
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void underRandomWorkTheReplicaEqualsTheLeaderAfterEveryRecord(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Workload workload = new Workload(random, new Writes(random, KEYS, 0, 10_000), false);
        for (int step = 0; step < 300; step++) {
            workload.step(leader);
            feed();
            assertThat(Stores.tables(replica, replica))
                    .isEqualTo(leader.client().state().withUnloggedTablesEmpty().tables());
            disturbReplica(random);
        }
        assertThat(fedThrough).isGreaterThan(100);
        assertThat(recordsWithLocks).isPositive();
    }

    @Test
    void branchesTheirSiblingsAndHeuristicOutcomesComeAlong() {
        BranchStore branches = (BranchStore) leader.store();
        Table<String, String> table = Stores.table(leader.store(), "a");
        feed();
        BranchTransaction tx = branches.beginBranch(bytes(7));
        tx.getForUpdate(table, key(1));
        tx.first(table, Range.between(key(3), key(6)));
        tx.deleteRange(table, Range.between(key(8), key(10)));
        tx.put(table, key(12), "written");
        PreparedBranch prepared = tx.prepare(bytes(1));
        feed();
        assertThat(lockedKeys(replica)).hasSize(7);
        try (Transaction sibling = ((BranchStore) replica).beginBranch(bytes(7))) {
            assertThatThrownBy(() -> sibling.getForUpdate(Stores.table(replica, "a"), key(12)))
                    .hasMessageContaining("same global transaction");
        }

        prepared.resolve(true, utf8("forced"));
        feed();
        assertThat(((BranchStore) replica).heuristics()).hasSize(1);
        branches.forget(bytes(1));
        feed();
    }

    /**
     * Feeds the replica the records that the last step has logged, which is seldom more than one, and compares the
     * stores.
     */
    private void feed() {
        leader.client().sync();
        Engine from = TestStores.engine(leader.store());
        Engine to = TestStores.engine(replica);
        try (RecordReader records = from.log().read(fedThrough + 1)) {
            // Nobody waits for the empty record of a commit to unlogged tables, so it may not be durable yet.
            from.log().sync(from.log().lastLsn());
            while (records.next()) {
                to.committer().commit(StoreRecord.decode(records.bytes()), Durability.SYNC);
                to.log().sync(++fedThrough);
                if (fedThrough == from.log().lastLsn()) {
                    assertThat(describe(replica)).isEqualTo(describe(leader.store()));
                    recordsWithLocks += lockedKeys(replica).isEmpty() ? 0 : 1;
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        assertThat(to.state().marks().applied()).isEqualTo(from.state().marks().applied());
    }

    private void disturbReplica(SplittableRandom random) {
        int roll = random.nextInt(40);
        if (roll == 0) {
            replica.checkpoint();
        } else if (roll < 3) {
            Machine crashed = following.afterPowerCut(random.nextLong());
            // A clean close would log the time, in a record that the leader does not have.
            replica.checkpoint();
            TestStores.engine(replica).discard();
            replica.close();
            following = roll == 1 ? crashed : following;
            openReplica();
            assertThat(describe(replica)).isEqualTo(describe(leader.store()));
        }
    }

    private void openReplica() {
        replica = following.open(Machine.STORE, Stores.smallOptions().build());
    }

    /** Returns all that records determine. The rows of unlogged tables are in none. */
    private static List<Object> describe(Store store) {
        BranchStore branches = (BranchStore) store;
        Map<String, NavigableMap<String, String>> rows = Stores.tables(store, store);
        rows.keySet().removeIf(State::isUnlogged);
        return List.of(
                rows,
                Admin.of(store).tables(),
                Admin.of(store).sequences(),
                TestStores.engine(store).state().catalog().nextId(),
                describe(store.prepared()),
                describe(branches.preparedBranches()),
                branches.heuristics().stream()
                        .map(outcome -> Text.bytes(outcome.getKey()) + Text.bytes(outcome.getValue()))
                        .toList(),
                lockedKeys(store));
    }

    private static List<String> describe(List<? extends PreparedTransaction> prepared) {
        return prepared.stream()
                .map(each -> Text.bytes(each.id()) + " since " + each.preparedAt())
                .toList();
    }

    /** Tries to lock every key, and returns what each refusal said, which names the key and who holds it. */
    private static List<String> lockedKeys(Store store) {
        List<String> refusals = new ArrayList<>();
        for (String name : store.tableNames()) {
            for (int number = 0; number < KEYS; number++) {
                try (Transaction tx = store.begin()) {
                    tx.getForUpdate(Stores.table(store, name), key(number));
                } catch (ConflictException e) {
                    refusals.add(e.getMessage());
                }
            }
        }
        return refusals;
    }

    private static String key(int number) {
        return new Writes(null, KEYS, 0, 0).key(number);
    }
}
