package io.gangway.engine.replica;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.OutcomeUnknownException;
import io.gangway.UnavailableException;
import io.gangway.io.Clock;
import io.gangway.wal.core.Gathering;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends one member's requests, in batches and in order. Thread-safe. Its lock comes after the commit lock.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>One batch is in flight, and the same bytes are sent again until this member's own apply has met them. Nothing
 *       that the sequencer answers decides anything.
 *   <li>So a barrier, which joins a batch that is formed after it was asked for, returns only when every earlier
 *       commit of any member is applied here, and every earlier request of this member is decided.
 *   <li>A request that times out before it joins a batch is never sent.
 * </ol>
 */
final class Outbox {
    private static final long SILENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Makes this member's entry of a number. */
    interface Author {
        Entry write(long number, List<ByteBuffer> requests);
    }

    private record Flight(long number, byte[] entry, List<Ticket> tickets) {}

    private final Sequencer sequencer;
    private final Author author;
    private final Clock clock;
    private final long timeoutNanos;
    private final Runnable hurry;
    private final ReentrantLock lock = new ReentrantLock();

    @GuardedBy("lock")
    private final Deque<Ticket> queue = new ArrayDeque<>();

    @GuardedBy("lock")
    private @Nullable Flight flight;

    /**
     * Delays a batch briefly, so that the threads which the last one has released can join it. A batch costs far more
     * than a request in it.
     */
    @GuardedBy("lock")
    private final Gathering gathering = new Gathering();

    /** How many tickets were queued when that delay began, or 0 if there is no delay. */
    @GuardedBy("lock")
    private int gatheredFrom;

    @GuardedBy("lock")
    private long lastNumber;

    @GuardedBy("lock")
    private long sentNanos;

    @GuardedBy("lock")
    private @Nullable Supplier<RuntimeException> refusal;

    @GuardedBy("lock")
    private final Outage outage = new Outage();

    private volatile boolean started;
    private volatile boolean lost;

    /** {@code hurry} has the next {@link #step} made at once. */
    Outbox(Sequencer sequencer, Author author, Clock clock, long timeoutNanos, Runnable hurry) {
        this.hurry = hurry;
        this.sequencer = sequencer;
        this.author = author;
        this.clock = clock;
        this.timeoutNanos = timeoutNanos;
    }

    /** Queues a ticket, and returns it. It needs a {@link #flush}. */
    Ticket add(Ticket ticket) {
        lock.lock();
        try {
            if (refusal != null) {
                ticket.fail(refusal, false);
            } else {
                ticket.sinceNanos = outage.requested(clock.nanos(), ticket.calledNanos);
                ticket.storedBytes = 0;
                queue.add(ticket);
            }
            return ticket;
        } finally {
            lock.unlock();
        }
    }

    /**
     * Returns the exception for a lock wait of some length that an outage is to blame for, or null. It is to blame if
     * it has lasted for half of that wait, or for half of the timeout.
     */
    @Nullable
    RuntimeException outage(long waitNanos) {
        lock.lock();
        try {
            long enough = Math.min(timeoutNanos, Math.max(SILENCE_NANOS, waitNanos)) / 2;
            return outage.hasLasted(clock.nanos(), enough) ? unavailable() : null;
        } finally {
            lock.unlock();
        }
    }

    /** Sends the next batch, unless one is in flight. Returns how long that still waits for more tickets, or 0. */
    long flush() {
        try {
            return sendNext();
        } catch (OutOfMemoryError e) {
            // The tickets are still queued or in flight, and a later step sends them. So their callers must go on
            // waiting: one that left now would never learn its verdict, nor release its locks.
            return 0;
        }
    }

    private long sendNext() {
        Flight formed = null;
        long pause = 0;
        lock.lock();
        try {
            if (flight == null && !queue.isEmpty()) {
                pause = gather();
                formed = pause == 0 && sequencer.hasLeader() ? form() : null;
                flight = formed;
                sentNanos = clock.nanos();
            }
        } finally {
            lock.unlock();
        }
        if (formed != null) {
            sequencer.send(formed.entry);
        }
        return pause;
    }

    @GuardedBy("lock")
    private long gather() {
        long pause = Math.max(0, gathering.waitNanos(clock.nanos(), queue.size()));
        if (pause > 0 && gatheredFrom == 0) {
            gatheredFrom = queue.size();
            hurry.run();
        } else if (pause == 0 && gatheredFrom > 0) {
            gathering.gathered(gatheredFrom, queue.size());
            gatheredFrom = 0;
        }
        return pause;
    }

    @GuardedBy("lock")
    private @Nullable Flight form() {
        List<Ticket> tickets = new ArrayList<>();
        List<ByteBuffer> requests = new ArrayList<>();
        long bytes = 0;
        for (Ticket ticket : queue) {
            if (!started && ticket.kind != Ticket.Kind.UPKEEP) {
                continue;
            }
            bytes += ticket.bytes();
            if (!tickets.isEmpty() && (bytes > Request.PIECE_BYTES || ticket.goesAlone())) {
                break;
            }
            tickets.add(ticket);
            if (ticket.request != null) {
                requests.add(ticket.next());
            }
            if (ticket.goesAlone()) {
                break;
            }
        }
        if (tickets.isEmpty()) {
            return null;
        }
        // The tickets leave the queue last, so that a lack of memory loses none.
        Flight formed = new Flight(
                lastNumber + 1, author.write(lastNumber + 1, requests).encode(), tickets);
        lastNumber++;
        tickets.forEach(queue::removeFirstOccurrence);
        return formed;
    }

    /** Lets users' requests through, once all of a new cluster's members have joined. */
    void start() {
        started = true;
    }

    /** Has the batch in flight sent again at the next step, because it may have been lost. */
    void resend() {
        lost = true;
    }

    /** Takes the verdicts on this member's last batch, and returns the tickets that must wait for the turn. */
    List<Ticket> decided(long number, int[] verdicts) {
        Flight landed;
        lock.lock();
        try {
            landed = flight;
            if (landed == null || landed.number != number) {
                return List.of();
            }
            flight = null;
            outage.answered(clock.nanos(), !queue.isEmpty());
            if (goesOn(landed.tickets.get(0), verdicts)) {
                return List.of();
            }
            long now = clock.nanos();
            gathering.flushed(
                    now,
                    now - sentNanos,
                    (int) landed.tickets.stream().filter(Ticket::isUsers).count(),
                    queue.size());
        } finally {
            lock.unlock();
        }
        List<Ticket> keptOut = new ArrayList<>();
        int next = 0;
        for (Ticket ticket : landed.tickets) {
            int verdict = ticket.request == null ? Verdict.DONE.code() : verdicts[next++];
            if (Verdict.of(verdict) != Verdict.TURN) {
                ticket.decide(verdict);
            } else if (!ticket.hasEnded()) {
                keptOut.add(ticket);
            }
        }
        return keptOut;
    }

    /**
     * If a piece of a request was stored, queues the rest first, and says so. That is progress, so the timeouts of all
     * queued tickets start again.
     */
    @GuardedBy("lock")
    private boolean goesOn(Ticket ticket, int[] verdicts) {
        if (!ticket.hasLaterPieces() || ticket.hasEnded() || Verdict.of(verdicts[0]) != Verdict.DONE) {
            return false;
        }
        ticket.storedBytes += Request.PIECE_BYTES;
        queue.addFirst(ticket);
        long now = clock.nanos();
        queue.forEach(waiting -> waiting.sinceNanos = now);
        return true;
    }

    /** Ends the waits whose time is up, and sends what is due. Returns what {@link #flush} does. */
    long step() {
        byte[] again = null;
        lock.lock();
        try {
            long now = clock.nanos();
            if (isBusy()) {
                outage.waiting(now);
            }
            end(ticket -> now - ticket.sinceNanos >= timeoutNanos, this::unavailable, this::unknown);
            if (flight != null && (lost || now - sentNanos >= SILENCE_NANOS) && sequencer.hasLeader()) {
                again = flight.entry;
                sentNanos = now;
                lost = false;
            }
            lost &= flight != null;
        } finally {
            lock.unlock();
        }
        if (again != null) {
            sequencer.send(again);
        }
        return flush();
    }

    /**
     * Fails the chosen tickets: as unknown if they are commits in flight, and else as harmless. A ticket in flight
     * stays in its batch, since verdicts are matched to tickets by their order.
     */
    @GuardedBy("lock")
    private void end(Predicate<Ticket> which, Supplier<RuntimeException> harmless, Supplier<RuntimeException> unknown) {
        List<Ticket> unsent = queue.stream().filter(which).toList();
        queue.removeIf(which);
        unsent.forEach(ticket -> ticket.fail(harmless, false));
        for (Ticket ticket : flight == null ? List.<Ticket>of() : flight.tickets) {
            if (which.test(ticket)) {
                ticket.fail(ticket.isDecisive() ? unknown : harmless, ticket.isDecisive());
            }
        }
    }

    RuntimeException unavailable() {
        return new UnavailableException("The cluster did not answer within " + timeoutNanos / 1_000_000 + " ms: "
                + sequencer.trouble() + ". Nothing happened, so the call may be made again");
    }

    private RuntimeException unknown() {
        return new OutcomeUnknownException(
                "The cluster did not decide a commit within " + timeoutNanos / 1_000_000 + " ms: " + sequencer.trouble()
                        + ". It may still take effect; the next read through this node that returns will tell");
    }

    /** Refuses new tickets from now on. */
    void refuse(Supplier<RuntimeException> reason) {
        lock.lock();
        try {
            refusal = refusal == null ? reason : refusal;
        } finally {
            lock.unlock();
        }
    }

    /** Says whether any ticket has yet to end. */
    boolean isBusy() {
        lock.lock();
        try {
            return !queue.isEmpty()
                    || (flight != null && !flight.tickets.stream().allMatch(Ticket::hasEnded));
        } finally {
            lock.unlock();
        }
    }

    /** Says whether a batch is in flight, or one of the cluster's own tickets waits for the next. */
    boolean isBusyWithUpkeep() {
        lock.lock();
        try {
            return flight != null || queue.stream().anyMatch(ticket -> ticket.kind == Ticket.Kind.UPKEEP);
        } finally {
            lock.unlock();
        }
    }

    /** Fails every ticket, now and from now on. Commits that were sent get a reason of their own. */
    void stop(Supplier<RuntimeException> reason, Supplier<RuntimeException> unknown) {
        lock.lock();
        try {
            refuse(reason);
            end(ticket -> true, reason, unknown);
            flight = null;
        } finally {
            lock.unlock();
        }
    }
}
