package io.gangway.wal.core;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.io.Clock;
import io.gangway.io.Failure;
import io.gangway.io.Threads;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Lets threads share flushes. Thread-safe; the lock is never held across a flush or a wake-up.
 *
 * <p>A thread that needs a flush leads one, or waits for a leader. While threads wait, either a flush is under way or
 * one of them is the {@code successor}, who will lead when {@link Gathering} says so. The thread that completes the
 * group takes the lead from the successor, which saves waking it.
 */
final class GroupCommit {
    /** Makes all appended records durable, and returns the last one's LSN. */
    interface Flush {
        long run() throws IOException;
    }

    private enum State {
        FOLLOWING,
        SUCCESSOR,
        RELEASED
    }

    private static final class Waiter {
        final Thread thread = Thread.currentThread();
        final long lsn;
        volatile State state = State.FOLLOWING;

        @Nullable
        Waiter next;

        Waiter(long lsn) {
            this.lsn = lsn;
        }
    }

    private final Flush flush;
    private final Failure failure;
    private final Clock clock;
    private final boolean threaded;
    private final Waits waits;
    private final ReentrantLock lock = new ReentrantLock();
    private final Gathering gathering = new Gathering();
    private final Yielding yielding;
    private volatile long durableLsn;

    /** The list is linked through the waiters, so releasing them allocates nothing. */
    @GuardedBy("lock")
    private @Nullable Waiter waiters;

    @GuardedBy("lock")
    private int waiterCount;

    @GuardedBy("lock")
    private @Nullable Waiter successor;

    @GuardedBy("lock")
    private int gatheredFrom;

    @GuardedBy("lock")
    private boolean flushing;

    GroupCommit(LogSettings settings, long durableLsn, Failure failure, Flush flush) {
        this.clock = settings.environment().clock();
        this.threaded = settings.environment().threaded();
        this.waits = settings.waits();
        this.yielding = new Yielding(clock, Thread::yield);
        this.durableLsn = durableLsn;
        this.failure = failure;
        this.flush = flush;
    }

    long durableLsn() {
        return durableLsn;
    }

    /** Returns once an appended record is durable. */
    void sync(long lsn) throws IOException {
        if (lsn <= durableLsn) {
            return;
        }
        Waiter self = new Waiter(lsn);
        boolean interrupted = false;
        long pause = join(self);
        while (self.state != State.RELEASED) {
            if (pause <= 0) {
                lead();
            } else {
                interrupted |= Thread.interrupted();
                park(self, pause);
                pause = self.state == State.SUCCESSOR ? reconsider(self) : Long.MAX_VALUE;
            }
        }
        Threads.restore(interrupted);
        if (lsn > durableLsn) {
            failure.check();
        }
    }

    /** Adds a waiter, and returns how long it should park; zero or less makes it the leader. */
    private long join(Waiter self) {
        waits.lock(lock, WaitEvent.LOG_INSERT);
        try {
            if (self.lsn <= durableLsn) {
                self.state = State.RELEASED;
                return Long.MAX_VALUE;
            }
            self.next = waiters;
            waiters = self;
            waiterCount++;
            return flushing ? Long.MAX_VALUE : leadOrGather(self);
        } finally {
            lock.unlock();
        }
    }

    private long reconsider(Waiter self) {
        waits.lock(lock, WaitEvent.LOG_INSERT);
        try {
            return successor == self ? leadOrGather(self) : Long.MAX_VALUE;
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private long leadOrGather(Waiter self) {
        long pause = threaded ? gathering.waitNanos(clock.nanos(), waiterCount) : 0;
        if (pause <= 0) {
            if (gatheredFrom > 0) {
                gathering.gathered(gatheredFrom, waiterCount);
            }
            if (successor != null) {
                successor.state = State.FOLLOWING;
            }
            successor = null;
            gatheredFrom = 0;
            flushing = true;
            return 0;
        }
        if (gatheredFrom == 0) {
            gatheredFrom = waiterCount;
        }
        if (successor == null) {
            successor = self;
            self.state = State.SUCCESSOR;
        }
        return successor == self ? pause : Long.MAX_VALUE;
    }

    private void park(Waiter self, long pause) {
        boolean gathers = pause != Long.MAX_VALUE;
        WaitEvent event = gathers ? WaitEvent.LOG_GATHER : WaitEvent.LOG_FLUSH_FOLLOWER;
        long began = waits.begin(event);
        State before = gathers ? State.SUCCESSOR : State.FOLLOWING;
        long left = yielding.until(() -> self.state != before, pause);
        // The state is read just before parking, because waiting for the lock may have consumed a leader's unpark.
        if (gathers && self.state != State.RELEASED) {
            LockSupport.parkNanos(this, left);
        } else if (self.state == State.FOLLOWING) {
            LockSupport.park(this);
        }
        waits.end(event, began);
    }

    private void lead() {
        long start = clock.nanos();
        boolean flushed = false;
        try {
            long began = waits.begin(WaitEvent.LOG_FLUSH_LEADER);
            try {
                failure.check();
                durableLsn = flush.run();
                flushed = true;
            } finally {
                waits.end(WaitEvent.LOG_FLUSH_LEADER, began);
            }
        } catch (IOException | RuntimeException | Error e) {
            failure.set(e);
        } finally {
            release(start, flushed);
        }
    }

    /** Wakes the next leader, and then the threads whose records are durable, or all of them after a failure. */
    private void release(long start, boolean flushed) {
        Waiter released = null;
        Waiter nextLeader;
        lock.lock();
        try {
            int before = waiterCount;
            Waiter waiter = waiters;
            waiters = null;
            while (waiter != null) {
                Waiter following = waiter.next;
                if (waiter.lsn <= durableLsn || !flushed) {
                    waiter.next = released;
                    released = waiter;
                    waiterCount--;
                } else {
                    waiter.next = waiters;
                    waiters = waiter;
                }
                waiter = following;
            }
            long now = clock.nanos();
            gathering.flushed(now, now - start, before - waiterCount, waiterCount);
            // Threads that an earlier flush released, but that have not run yet, also compete for the CPU.
            int threads = (int) Math.max(before, waits.waiting(WaitEvent.LOG_FLUSH_FOLLOWER));
            yielding.flushed(gathering.flushNanos(), threaded ? threads : 0);
            flushing = false;
            nextLeader = waiters;
            successor = nextLeader;
            if (nextLeader != null) {
                nextLeader.state = State.SUCCESSOR;
            }
        } finally {
            lock.unlock();
        }
        if (nextLeader != null) {
            LockSupport.unpark(nextLeader.thread);
        }
        for (Waiter waiter = released; waiter != null; waiter = waiter.next) {
            waiter.state = State.RELEASED;
            if (waiter.thread != Thread.currentThread()) {
                LockSupport.unpark(waiter.thread);
            }
        }
    }
}
