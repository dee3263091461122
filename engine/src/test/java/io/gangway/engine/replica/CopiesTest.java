package io.gangway.engine.replica;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gangway.Codecs;
import io.gangway.ConflictException;
import io.gangway.Options;
import io.gangway.OutcomeUnknownException;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Sequence;
import io.gangway.Snapshot;
import io.gangway.SnapshotExpiredException;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.engine.Engine;
import io.gangway.engine.commit.Lifecycle;
import io.gangway.engine.common.Sizes;
import io.gangway.io.Clock;
import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import io.gangway.testing.Quiet;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(Quiet.class)
class CopiesTest extends Pair {
    private static final Path BACKUP = Path.of("/backup").toAbsolutePath();

    private void fallBehind() {
        one.deaf = true;
        b.update(writes -> LongStream.range(0, 3000).forEach(key -> writes.put(onB, "key " + key, key)));
    }

    private Store openPlain(Seat seat, Path directory, Options.Builder options) {
        return TestStores.open(directory, options.build(), new Environment(seat.disk, network.time, false));
    }

    @Test
    void handlesOutliveACopyButSnapshotsDoNotAndWatchesComplete() {
        Table<byte[], byte[]> doomed = a.table("doomed");
        Sequence ids = a.sequence("ids");
        long first = ids.next();
        Snapshot snapshot = a.snapshot();
        Transaction transaction = a.begin();
        transaction.put(onA, "prepared", 1L);
        PreparedTransaction prepared = transaction.prepare(new byte[] {1});
        Transaction open = a.begin();
        CompletableFuture<Void> watch = a.watch(onA, Range.prefix("unwritten"));
        fallBehind();
        b.dropTable("doomed");

        one.pullFrom(two);
        one.deaf = false;

        assertThat(watch).isCompleted();
        assertThatThrownBy(() -> snapshot.get(onA, "key 1")).isInstanceOf(SnapshotExpiredException.class);
        assertThatThrownBy(open::commit).isInstanceOf(SnapshotExpiredException.class);
        assertThatThrownBy(() -> a.get(doomed, new byte[1])).hasMessageContaining("dropped");
        prepared.commit();
        assertThat(a.count(onA, Range.all())).isEqualTo(3001);
        assertThat(ids.next()).isGreaterThan(first);
    }

    @Test
    void callbacksThatUseTheStoreDoNotHoldUpAReplacement() throws IOException {
        Seat cutOff = new Seat(network, options().build(), Sizes.DEFAULT);
        cutOff.leaderless = true;
        Environment threaded = new Environment(new SimulatedDisk(), Clock.SYSTEM, true);
        try (Replica replica = Replica.open(
                Seat.HOME.resolveSibling("threaded"),
                options().build(),
                Duration.ofMinutes(1),
                cutOff.new Wire(),
                threaded,
                Sizes.DEFAULT)) {
            replica.connect(new UUID(0, 0), 1);
            replica.replace(two.replica.export());
            Table<String, Long> table = tableOf(replica.store());
            List<CompletableFuture<Long>> reads = Stream.generate(() -> replica.store()
                            .watch(table, Range.all())
                            .thenApply(changed -> replica.local().get(table, "key 1")))
                    .limit(300)
                    .toList();
            fallBehind();

            replica.replace(two.replica.export());

            assertThat(reads.stream().map(CompletableFuture::join)).containsOnly(1L);
        }
    }

    @Test
    void anUpdateThatThrowsOnAnOldStateRunsAgainOnTheCopy() {
        fallBehind();

        long balance = a.compute(writes -> {
            Long seen = writes.get(onA, "key 7");
            if (seen == null) {
                one.pullFrom(two);
                one.deaf = false;
                throw new NoSuchElementException("no such account");
            }
            return seen;
        });

        assertThat(balance).isEqualTo(7);
    }

    @Test
    void anUpdateThatThrowsOnAnOldStateAndHasExpiredSaysSo() {
        fallBehind();

        Throwable told = catchThrowable(() -> a.update(writes -> {
            writes.get(onA, "key 7");
            one.engine()
                    .state()
                    .views()
                    .pins()
                    .forEach(pin -> ((Lifecycle) pin.holder()).revoke(() -> new SnapshotExpiredException("too old")));
            throw new NoSuchElementException("no such account");
        }));

        assertThat(told).isInstanceOf(SnapshotExpiredException.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUpdateThatWrapsAnUnknownOutcomeDoesNotRunAgain(boolean swapped) {
        fallBehind();
        RuntimeException wrapped = new CompletionException(new OutcomeUnknownException("no answer"));

        Throwable told = catchThrowable(() -> a.update(writes -> {
            if (writes.get(onA, "key 7") == null) {
                if (swapped) {
                    one.pullFrom(two);
                }
                one.deaf = false;
                throw wrapped;
            }
        }));

        assertThat(told).isSameAs(wrapped);
    }

    @Test
    void aFailureDuringTheSwapStopsTheNewCopyToo() {
        fallBehind();
        StoreException cause = new StoreException("The cluster's log cannot be written");
        Engine old = one.engine();
        one.disk.faults().beforeEachCall(call -> {
            if (old.failure().cause() == null && isRetired(old)) {
                one.replica.fail(cause);
            }
        });

        one.pullFrom(two);

        assertThat(one.replica.failure()).isSameAs(cause);
    }

    private static boolean isRetired(Engine engine) {
        return catchThrowable(engine::checkOpen) != null;
    }

    @Test
    void aCopyBringsTheVerdictsOfTheBatchInFlight() {
        Transaction winner = a.begin();
        winner.put(onA, "winner", 1L);
        Transaction loser = a.begin();
        loser.put(onA, "loser", loser.getOrDefault(onA, "key 1", 0L));
        fallBehind();
        one.leaderless = true;
        CompletableFuture<Void> won = winner.commitAsync();
        CompletableFuture<Void> lost = loser.commitAsync();
        one.leaderless = false;
        network.run(3);

        one.pullFrom(two);

        assertThat(won).isCompleted();
        assertThatThrownBy(lost::join).hasCauseInstanceOf(ConflictException.class);
    }

    @Test
    void aCrashAtAnyCallOfAReplacementLeavesTheOldCopyOrTheNew() throws IOException {
        a.put(onA, "old", 1L);
        one.sync();
        List<String> before = one.describe();
        fallBehind();
        List<String> after = two.describe();
        List<SimulatedDisk> crashes = new ArrayList<>();
        SimulatedDisk running = one.disk;
        running.faults().beforeEachCall(call -> {
            if (call.isChange()) {
                Collections.addAll(
                        crashes,
                        running.afterKill(),
                        running.afterPowerCut(call.number()),
                        running.afterPowerCut(~call.number()));
            }
        });
        one.pullFrom(two);
        running.faults().beforeEachCall(call -> {});
        crashes.add(running.afterPowerCut(0));

        List<Boolean> replaced = new ArrayList<>();
        for (SimulatedDisk crash : crashes) {
            one.remains = crash;
            one.durableIndex = -1;
            one.restart();
            assertThat(one.describe()).isIn(before, after);
            assertThat(one.disk.list(Seat.HOME)).noneMatch(name -> name.equals("incoming") || name.startsWith("root."));
            replaced.add(one.describe().equals(after));
        }
        assertThat(replaced).startsWith(false).endsWith(true);
    }

    @Test
    void aCopyThatIsCutShortOrDamagedChangesNothing() throws IOException {
        List<String> before = one.describe();
        fallBehind();
        byte[] whole;
        try (InputStream export = two.replica.export()) {
            whole = export.readAllBytes();
        }
        byte[] damaged = whole.clone();
        damaged[damaged.length - 8]++;

        for (byte[] bad : List.of(Arrays.copyOf(whole, whole.length / 2), damaged)) {
            assertThatThrownBy(() -> one.replica.replace(new ByteArrayInputStream(bad)))
                    .isInstanceOf(IOException.class);
        }

        assertThat(one.describe()).isEqualTo(before);
        assertThat(one.disk.list(Seat.HOME)).doesNotContain("incoming");
    }

    @Test
    void aMembersDirectoryOpensOnlyReadOnlyAndItsBackupAsAPlainStore() {
        fallBehind();
        one.deaf = false;
        a.backup(BACKUP);
        a.close();

        assertThatThrownBy(() -> openPlain(one, Seat.HOME, options())).hasMessageContaining("only that node may write");
        try (Store member = openPlain(one, Seat.HOME, options().readOnly(true));
                Store backup = openPlain(one, BACKUP, options())) {
            assertThat(member.count(tableOf(member), Range.all())).isEqualTo(3000);
            backup.put(tableOf(backup), "more", 1L);
            assertThat(backup.count(tableOf(backup), Range.all())).isEqualTo(3001);
            assertThat(new Books(TestStores.engine(backup).state().views()).position())
                    .isEqualTo(Position.NONE);
        }
    }

    @Test
    void aSeedGivesANewClusterItsData() throws IOException {
        Network fresh = new Network(2);
        Seat founder = fresh.add(options(), Sizes.DEFAULT);
        try (Store single = openPlain(founder, BACKUP, options())) {
            single.put(tableOf(single), "rope", 1L);
            single.unloggedTable("cache", Codecs.INT, Codecs.INT);
        }

        founder.replica.seed(BACKUP);
        founder.replica.nudge(true);

        try (Store store = founder.store()) {
            assertThat(store.get(tableOf(store), "rope")).isEqualTo(1);
            assertThat(founder.replica.isSeeded()).isTrue();
            assertThat(one.replica.isSeeded()).isFalse();
            store.dropTable("cache");
            assertThat(store.tableNames()).containsExactly("accounts");
        }
    }
}
