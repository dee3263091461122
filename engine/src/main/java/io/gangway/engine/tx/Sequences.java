package io.gangway.engine.tx;

import io.gangway.ConflictException;
import io.gangway.Durability;
import io.gangway.Sequence;
import io.gangway.engine.commit.Commit;
import io.gangway.engine.commit.Committer;
import io.gangway.engine.commit.Lifecycle;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.lock.Owner;
import io.gangway.engine.record.HiddenKeys;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.view.Scan;
import io.gangway.io.Clock;
import io.gangway.io.Gate;
import io.gangway.io.Text;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Hands out the numbers of sequences. Thread-safe.
 *
 * <p>A number is given only below a limit that is durable, and a reopened sequence starts at that limit. Each limit is
 * set by an ordinary commit, which reserves a block: the quicker the last was used up, the larger.
 */
public final class Sequences {
    private static final long FIRST_BLOCK = 32;
    private static final long LARGEST_BLOCK = 1 << 22;
    private static final long QUICK_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final class Counter implements Sequence {
        private final String name;
        private final AtomicLong next;
        private final ReentrantLock reserving = new ReentrantLock();
        private volatile long limit;
        private long block = FIRST_BLOCK;
        private long reservedNanos = clock.nanos() - QUICK_NANOS;

        Counter(String name) {
            byte[] stored = state.views().get(HiddenKeys.ofSequence(name));
            this.name = name;
            this.limit = stored == null ? 1 : limitIn(stored);
            this.next = new AtomicLong(limit);
        }

        @Override
        public long next() {
            gate.checkOpen();
            while (true) {
                long number = next.get();
                if (number >= limit) {
                    reserve(number);
                } else if (next.compareAndSet(number, number + 1)) {
                    return number;
                }
            }
        }

        private void reserve(long number) {
            long calledNanos = clock.nanos();
            reserving.lock();
            try {
                if (number == Long.MAX_VALUE) {
                    throw new IllegalStateException("The " + this + " has given its last number");
                }
                if (number >= limit) {
                    boolean quick = clock.nanos() - reservedNanos < QUICK_NANOS;
                    block = quick ? Math.min(LARGEST_BLOCK, 4 * block) : Math.max(FIRST_BLOCK, block / 2);
                    if (committer.cluster() == null) {
                        raiseLimit(endOfBlock(number));
                    } else {
                        reserveAmongMembers(calledNanos);
                    }
                    reservedNanos = clock.nanos();
                }
            } finally {
                reserving.unlock();
            }
        }

        private long endOfBlock(long first) {
            return first + Math.min(block, Long.MAX_VALUE - first);
        }

        /** Other members take blocks too, so this one begins at the stored limit, unless that moves meanwhile. */
        private void reserveAmongMembers(long calledNanos) {
            byte[] key = HiddenKeys.ofSequence(name);
            while (true) {
                Lifecycle reader = Lifecycle.reading(state, new Owner(Keys.EMPTY));
                reader.owner().noteWait(calledNanos);
                try {
                    byte[] stored = reader.pin().get(key);
                    long first = stored == null ? 1 : limitIn(stored);
                    Commit commit = new Commit(StoreRecord.reserveSequence(name, endOfBlock(first)), reader);
                    committer.commit(commit.ifUnchanged(Footprint.ofKeys(List.of(key))), Durability.SYNC);
                    // The counter moves first, or a thread could take a number of another member's block.
                    next.set(first);
                    limit = endOfBlock(first);
                    return;
                } catch (ConflictException e) {
                    // The verdict has come with the other member's block, so the next attempt begins after it.
                } finally {
                    reader.close();
                }
            }
        }

        void skipTo(long number) {
            reserving.lock();
            try {
                next.accumulateAndGet(number, Math::max);
                if (number > limit) {
                    raiseLimit(number);
                }
            } finally {
                reserving.unlock();
            }
        }

        private void raiseLimit(long higher) {
            committer.checkWritable("take a number of " + this);
            committer.commit(StoreRecord.reserveSequence(name, higher), Durability.SYNC);
            limit = higher;
        }

        @Override
        public String toString() {
            return "sequence " + Text.quote(name);
        }
    }

    private final StoreState state;
    private final Committer committer;
    private final Gate gate;
    private final Clock clock;
    private final Map<String, Counter> counters = new ConcurrentHashMap<>();

    public Sequences(StoreState state, Committer committer, Gate gate, Clock clock) {
        this.state = state;
        this.committer = committer;
        this.gate = gate;
        this.clock = clock;
    }

    public Sequence get(String name) {
        return counter(name);
    }

    /** Durably makes a sequence give no number below this one. */
    public void skipTo(String name, long number) {
        counter(name).skipTo(number);
    }

    private Counter counter(String name) {
        gate.checkOpen();
        Counter known = counters.get(name);
        if (known != null) {
            return known;
        }
        // It may read the disk, so it is made outside the map's lock. Only the first to get in ever writes.
        Counter loaded = new Counter(name);
        return counters.computeIfAbsent(name, absent -> loaded);
    }

    /** Returns the first number that each sequence has not reserved, by name. */
    public SortedMap<String, Long> limits() {
        SortedMap<String, Long> limits = new TreeMap<>();
        try (Scan scan = state.views().scan(KeyRange.ofTable(HiddenKeys.SEQUENCES), Direction.FORWARD)) {
            while (scan.next()) {
                limits.put(new String(scan.userKey(), StandardCharsets.UTF_8), limitIn(scan.value()));
            }
        }
        return limits;
    }

    private static long limitIn(byte[] stored) {
        return ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN).getLong();
    }
}
