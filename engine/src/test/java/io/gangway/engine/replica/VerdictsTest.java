package io.gangway.engine.replica;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codecs;
import io.gangway.ConflictException;
import io.gangway.DiskFullException;
import io.gangway.Isolation;
import io.gangway.OutcomeUnknownException;
import io.gangway.PreparedTransaction;
import io.gangway.StoreFailedException;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.UnavailableException;
import io.gangway.WriteAccess;
import io.gangway.engine.common.Sizes;
import io.gangway.engine.spi.BranchTransaction;
import io.gangway.testing.Quiet;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Quiet.class)
class VerdictsTest extends Pair {
    private static final byte[] ID = {1};

    private Transaction readingOnA(String key) {
        Transaction transaction = a.begin();
        transaction.get(onA, key);
        transaction.put(onA, "result", 1L);
        return transaction;
    }

    @Test
    void aChangeOnAnotherMemberIsAConflictThatNamesTheKey() {
        Transaction transaction = readingOnA("rope");
        b.put(onB, "rope", 1L);

        assertThatThrownBy(transaction::commit)
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("rope");
        assertThat(b.get(onB, "result")).isNull();
    }

    @Test
    void aValueThatWasChangedBackIsNoConflictButANewDeadlineIs() {
        a.put(onA, "rope", 1L);
        Transaction first = readingOnA("rope");
        Transaction second = readingOnA("rope");
        b.put(onB, "rope", 2L);
        b.put(onB, "rope", 1L);
        first.commit();
        b.put(onB, "rope", 1L, Duration.ofDays(1));

        assertThatThrownBy(second::commit).isInstanceOf(ConflictException.class);
    }

    @Test
    void aDroppedTableFailsItsWritersAndConflictsWithItsReaders() {
        Table<byte[], byte[]> other = a.table("other");
        Transaction reader = a.begin();
        reader.get(other, ID);
        reader.put(onA, "result", 1L);
        Transaction writer = a.begin();
        writer.put(other, ID, ID);
        one.deaf = true;
        b.dropTable("other");
        one.deaf = false;

        assertThatThrownBy(writer::commit)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("dropped");
        assertThatThrownBy(reader::commit).isInstanceOf(ConflictException.class);
        assertThat(a.tableNames()).containsExactly("accounts");
    }

    @Test
    void workThatWritesNothingOrThrowsRunsAgainIfItSawAnOldState() {
        for (long value = 1; value <= 2; value++) {
            one.deaf = true;
            b.put(onB, "rope", value);
            one.deaf = false;
            if (value == 1) {
                assertThat(a.<Long>compute(reads -> reads.get(onA, "rope"))).isEqualTo(1);
            } else {
                assertThatThrownBy(() -> a.update(reads -> {
                            throw new ArithmeticException("saw " + reads.get(onA, "rope"));
                        }))
                        .hasMessage("saw 2");
            }
        }
    }

    @Test
    void anUpdateOnAnIdleClusterDoesNotSeeAKeyThatHasLongExpired() {
        b.put(onB, "lease", 1L, Duration.ofSeconds(1));
        network.time.advance(Duration.ofMinutes(1));

        b.update(writes -> writes.put(onB, "seen", writes.getOrDefault(onB, "lease", -1L)));

        assertThat(a.get(onA, "seen")).isEqualTo(-1);
    }

    @Test
    void theLeaderRemovesExpiredKeysForAll() {
        b.put(onB, "lease", 1L, Duration.ofSeconds(1));
        network.time.advance(Duration.ofMinutes(1));
        int before = two.describe().size();

        TestStores.step(b);
        assertThat(two.describe()).hasSize(before);
        TestStores.step(a);

        assertThat(two.describe()).hasSize(before - 1);
    }

    @Test
    void aPreparedTransactionHoldsItsKeysEverywhereAndIsResolvedThroughAnyMember() {
        PreparedTransaction prepared = readingOnA("rope").prepare(ID);
        assertThatThrownBy(() -> b.put(onB, "rope", 2L))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("prepared");
        Transaction twin = b.begin();
        twin.put(onB, "twin", 1L);
        assertThatThrownBy(() -> twin.prepare(ID)).isInstanceOf(IllegalArgumentException.class);
        twin.commit();

        b.prepared().get(0).commit();

        assertThat(a.get(onA, "result")).isEqualTo(1);
        assertThatThrownBy(prepared::rollback).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void anIdThatAMemberHasNotYetHeardOfIsRefusedAndLeavesTheTransactionUsable() {
        Transaction twin = b.begin();
        twin.put(onB, "twin", 1L);
        two.deaf = true;
        readingOnA("rope").prepare(ID);
        two.deaf = false;

        assertThatThrownBy(() -> twin.prepare(ID)).isInstanceOf(IllegalArgumentException.class);
        twin.commit();

        assertThat(a.get(onA, "twin")).isEqualTo(1);
    }

    @Test
    void readCommittedDoesNotLoseAnotherMembersWriteToAKeyThatItHasLocked() {
        BranchTransaction transaction = (BranchTransaction) a.begin(Isolation.SNAPSHOT);
        transaction.followLocks();
        transaction.getForUpdate(onA, "first");
        b.put(onB, "first", 5L);

        assertThatThrownBy(() -> transaction.getForUpdate(onA, "second")).isInstanceOf(ConflictException.class);
    }

    @Test
    void largeTransactionsGoInPiecesAndLeaveNone() {
        Table<Integer, byte[]> blobs = a.table("blobs", Codecs.INT, Codecs.BYTES);
        Consumer<WriteAccess> fill =
                writes -> IntStream.range(0, 30).forEach(key -> writes.put(blobs, key, new byte[100_000]));
        a.update(fill);
        int entries = two.describe().size();
        Transaction again = a.begin();
        fill.accept(again);
        again.put(onA, "result", 1L);
        again.prepare(ID);
        b.prepared().get(0).commit();

        assertThat(b.get(onB, "result")).isEqualTo(1);
        assertThat(two.describe()).hasSize(entries + 1).isEqualTo(one.describe());
        assertThat(network.log).allMatch(entry -> entry.length < Request.PIECE_BYTES + 100);
    }

    @Test
    void aDeadMembersTurnEndsAfterTwoSecondsAndALiveOnesDoesNot() {
        int[] runs = {0};
        a.update(writes -> {
            writes.put(onA, "hot", writes.getOrDefault(onA, "hot", 0L) + 1);
            if (++runs[0] <= 4) {
                b.put(onB, "hot", 10L * runs[0]);
            } else if (runs[0] == 5) {
                assertThatThrownBy(() -> b.put(onB, "hot", 99L))
                        .isInstanceOf(ConflictException.class)
                        .hasMessageContaining("turn");
                one.leaderless = true;
                long before = network.time.nanos();
                b.put(onB, "hot", 100L);
                assertThat(Duration.ofNanos(network.time.nanos() - before))
                        .isBetween(Duration.ofSeconds(1), Duration.ofMillis(2100));
                one.leaderless = false;
            }
        });

        assertThat(b.get(onB, "hot")).isEqualTo(101);
    }

    @Test
    void withoutALeaderNothingHappensAndKnownTablesCanBeReadLocally() {
        a.put(onA, "rope", 1L);
        one.leaderless = true;

        assertThatThrownBy(() -> a.put(onA, "rope", 2L))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("cut it off");
        assertThatThrownBy(() -> a.get(onA, "rope")).isInstanceOf(UnavailableException.class);
        assertThat(one.replica.local().get(tableOf(a), "rope")).isEqualTo(1);
        one.leaderless = false;
        assertThat(a.get(onA, "rope")).isEqualTo(1);
    }

    @Test
    void withoutALeaderCommitsThatQueueForOneKeyAllEndAtTheTimeout() {
        List<Transaction> transactions =
                Stream.generate(() -> readingOnA("rope")).limit(4).toList();
        transactions.get(0).getForUpdate(onA, "result");
        one.leaderless = true;
        List<CompletableFuture<Void>> commits =
                transactions.stream().map(Transaction::commitAsync).toList();

        network.run((int) Seat.TIMEOUT.toMillis() + 50);

        assertThat(commits)
                .allSatisfy(commit ->
                        assertThatThrownBy(() -> commit.getNow(null)).hasCauseInstanceOf(UnavailableException.class));
    }

    @Test
    void aCommitWhoseOutcomeIsUnknownCannotBeRolledBack() {
        Transaction transaction = readingOnA("rope");
        one.deaf = true;

        assertThatThrownBy(transaction::commit).isInstanceOf(OutcomeUnknownException.class);
        assertThatThrownBy(transaction::rollback).isInstanceOf(IllegalStateException.class);
        assertThat(b.get(onB, "result")).isEqualTo(1);
    }

    @Test
    void aMemberThatTwoOthersContradictStops() {
        Seat three = network.add(options(), Sizes.DEFAULT);
        tableOf(three.store());
        a.put(onA, "rope", 1L);
        // The same number of records, so that only a verdict tells the copies apart.
        three.deaf = true;
        b.put(onB, "rope", 2L);
        byte[] real = network.log.get(network.log.size() - 1);
        byte[] forged = real.clone();
        forged[forged.length - 1]++;
        three.replica.apply(1, network.log.size() - 1, forged);
        three.deaf = false;

        network.run(1);
        // It must read the key again, and cannot prove it unchanged.
        Transaction transaction = readingOnA("rope");
        b.put(onB, "other", 1L);
        three.store().checkpoint();
        transaction.commit();

        a.get(onA, "rope");
        assertThat(three.replica.failure()).isNull();
        b.get(onB, "rope");
        assertThat(three.replica.failure()).hasMessageContaining("other verdicts");
        assertThat(one.replica.failure()).isNull();
    }

    @Test
    void anEntryOfANewerVersionStopsTheMemberAndLeavesItsData() {
        a.put(onA, "rope", 1L);
        byte[] newer = network.log.get(0).clone();
        newer[0] = 2;

        assertThatThrownBy(() -> one.replica.apply(1, network.log.size(), newer))
                .hasMessageContaining("newer Gangway");

        assertThatThrownBy(() -> a.put(onA, "rope", 2L)).isInstanceOf(StoreFailedException.class);
        one.restart();
        assertThat(one.replica.local().get(tableOf(one.store()), "rope")).isEqualTo(1);
    }

    @Test
    void aMemberWithAFullDiskStopsAndGoesOnWhereItWas() {
        Table<Integer, byte[]> blobs = b.table("blobs", Codecs.INT, Codecs.BYTES);
        one.disk.leaveFree(0);
        IntStream.range(0, 20).forEach(key -> b.put(blobs, key, new byte[200_000]));
        assertThat(one.replica.failure()).isInstanceOf(DiskFullException.class);

        one.disk.unlimitSpace();
        one.restart();
        network.run(2);

        assertThat(one.describe()).isEqualTo(two.describe());
    }

    @Test
    void unloggedTablesAreRefused() {
        assertThatThrownBy(() -> a.unloggedTable("cache", Codecs.INT, Codecs.INT))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("unlogged");
    }
}
