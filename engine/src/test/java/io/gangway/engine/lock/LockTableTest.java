package io.gangway.engine.lock;

import static io.gangway.testing.Batches.key;
import static io.gangway.testing.Batches.range;
import static io.gangway.testing.Bytes.bytes;
import static io.gangway.testing.Bytes.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.Intervals;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.lock.Request.Outcome;
import io.gangway.testing.Seeds;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The table never blocks, so one thread can play every owner. */
class LockTableTest {
    private static final Set<Integer> TABLE = Set.of(Keys.FIRST_USER_TABLE);

    private final ReentrantLock commitLock = new ReentrantLock();
    private final LockTable locks = new LockTable(commitLock, released -> {});
    private final Owner first = new Owner(bytes());
    private final Owner second = new Owner(bytes());
    private final Owner third = new Owner(bytes());

    @BeforeEach
    void takeTheCommitLock() {
        commitLock.lock();
    }

    @Test
    void itRefusesUseWithoutTheCommitLock() {
        commitLock.unlock();

        assertThatThrownBy(() -> lock(first, "a")).isInstanceOf(IllegalMonitorStateException.class);
        assertThatThrownBy(() -> write(first, "a")).isInstanceOf(IllegalMonitorStateException.class);
        assertThatThrownBy(() -> locks.releaseKeys(first)).isInstanceOf(IllegalMonitorStateException.class);
    }

    @Test
    void aLockIsHandedToItsWaitersInTheirOrder() {
        assertThat(lock(first, "a")).isNull();
        assertThat(lock(first, "a")).isNull();
        Request early = lock(second, "a");
        Request late = lock(third, "a");

        locks.releaseKeys(first);

        assertThat(List.of(early.outcome(), late.outcome())).containsExactly(Outcome.GRANTED, Outcome.PENDING);
        assertThat(second.lockedKeys()).containsExactly(key("a"));
        assertThat(first.lockedKeys()).isEmpty();
    }

    @Test
    void anOwnerThatEndsWhileItWaitsLeavesTheQueue() {
        lock(first, "a");
        Request abandoned = lock(second, "a");

        locks.releaseKeys(second);
        locks.releaseKeys(first);

        assertThat(abandoned.outcome()).isEqualTo(Outcome.CANCELLED);
        assertThat(lock(third, "a")).isNull();
    }

    @Test
    void theRequestThatClosesACycleIsTheOneThatFails() {
        lock(first, "a");
        lock(second, "b");
        lock(third, "c");
        List<Request> waits = List.of(lock(first, "b"), lock(second, "c"), lock(third, "a"));

        assertThat(waits)
                .extracting(Request::outcome)
                .containsExactly(Outcome.PENDING, Outcome.PENDING, Outcome.DEADLOCK);
    }

    @Test
    void theHolderOfTheTurnWinsADeadlock() {
        lock(first, "a");
        lock(second, "b");
        locks.takeTurn(first, TABLE, key("a"));
        List<Request> waits = List.of(lock(second, "a"), lock(first, "b"));

        assertThat(waits).extracting(Request::outcome).containsExactly(Outcome.DEADLOCK, Outcome.PENDING);
    }

    @Test
    void aBranchNeverWaitsForItsSiblingEvenThroughAnother() {
        lock(new Owner(bytes(7)), "a");
        lock(first, "b");
        lock(first, "a");

        assertThat(lock(new Owner(bytes(7)), "a").outcome()).isEqualTo(Outcome.SIBLING);
        assertThat(lock(new Owner(bytes(7)), "b").outcome()).isEqualTo(Outcome.SIBLING);
        assertThat(lock(new Owner(bytes(8)), "a").outcome()).isEqualTo(Outcome.PENDING);
    }

    @Test
    void aRangeWaitsForTheLocksWithinItAndNoOthers() {
        lock(first, "c");

        assertThat(locks.blockerOfWrites(second, ranges(range("a", "c"), range("d", "z"))))
                .isNull();
        assertThat(locks.blockerOfWrites(first, ranges(range("a", "z")))).isNull();
        assertThat(locks.blockerOfWrites(second, ranges(range("c", "d"))).key()).isEqualTo(key("c"));
    }

    @Test
    void claimsKeepOutWritersOfWhatWasWrittenOrReadButReadersOnlyOfWhatWasWritten() {
        Claims claims = new Claims(utf8("id"), bytes());
        claims.writes().add(range("a", "c"));
        claims.reads().add(range("x", "z"));
        locks.add(claims);
        assertThat(write(first, "c")).isNull();
        assertThat(locks.blockerOfReads(first, ranges(range("c", "zz")))).isNull();
        List<Request> waits = List.of(
                write(first, "b"), lock(second, "y"), locks.blockerOfReads(third, Footprint.ofKeys(List.of(key("a")))));
        assertThat(locks.describeBlocker(waits.get(1))).contains("prepared transaction \"id\"");

        locks.remove(claims);

        assertThat(waits).extracting(Request::outcome).containsOnly(Outcome.GRANTED);
        assertThat(write(third, "x")).isNull();
    }

    @Test
    void aCommitGivesBackWhatItBorrowedAtFirstButKeepsItInTheEnd() {
        List<Boolean> kept = new ArrayList<>();
        for (int wait = 0; wait < 6; wait++) {
            lock(first, "k" + wait);
            write(second, "k" + wait);
            kept.add(wait > 0 && lock(third, "k" + (wait - 1)) != null);
            locks.releaseKeys(third);
            locks.releaseKeys(first);
        }

        assertThat(kept).containsExactly(false, false, false, false, true, true);
    }

    @Test
    void theTurnKeepsOutOnlyWritersOfItsTablesWhoHoldNoKey() {
        lock(third, "held");
        assertThat(locks.takeTurn(first, TABLE, key("a"))).isNull();
        assertThat(write(third, "a")).isNull();
        assertThat(locks.blockerOfWrites(second, Footprint.ofKeys(List.of(Keys.of(17, bytes())))))
                .isNull();
        Request wait = write(second, "a");
        assertThat(wait.isForTurn()).isTrue();

        locks.releaseKeys(first);
        assertThat(wait.outcome()).isEqualTo(Outcome.PENDING);
        locks.releaseTurn(first);
        assertThat(wait.outcome()).isEqualTo(Outcome.GRANTED);
    }

    @Test
    void closingEndsEveryWaitAndEveryLaterOne() {
        lock(first, "a");
        Request before = lock(second, "a");

        locks.close();

        assertThat(List.of(before, lock(third, "a")))
                .extracting(Request::outcome)
                .containsOnly(Outcome.CLOSED);
    }

    @Test
    void intervalsFindAnOverlapExactlyWhenThereIsOne() {
        Seeds.first(10).forEach(seed -> {
            SplittableRandom random = new SplittableRandom(seed);
            Intervals intervals = new Intervals();
            Map<Intervals.Node, KeyRange> present = new LinkedHashMap<>();
            for (int step = 0; step < 400; step++) {
                int from = 100 + random.nextInt(800);
                KeyRange range = range("" + from, "" + (from + 1 + random.nextInt(40)));
                Intervals.Node found = intervals.overlapping(range);
                Predicate<KeyRange> overlaps = other -> !other.intersect(range).isEmpty();
                assertThat(
                                found == null
                                        ? present.values().stream().noneMatch(overlaps)
                                        : overlaps.test(present.get(found)))
                        .as("seed %d", seed)
                        .isTrue();
                if (found != null && random.nextInt(3) > 0) {
                    intervals.remove(found);
                    present.remove(found);
                } else {
                    Intervals.Node added = new Intervals.Node(range, null);
                    intervals.add(added);
                    present.put(added, range);
                }
            }
        });
    }

    private Request lock(Owner owner, String name) {
        return locks.lock(owner, key(name));
    }

    private Request write(Owner owner, String name) {
        return locks.blockerOfWrites(owner, Footprint.ofKeys(List.of(key(name))));
    }

    private static Footprint ranges(KeyRange... ranges) {
        return new Footprint.Listed(List.of(), List.of(ranges));
    }
}
