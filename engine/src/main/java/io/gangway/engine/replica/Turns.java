package io.gangway.engine.replica;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.engine.lock.Owner;
import io.gangway.io.Clock;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One member's part in the cluster's turn. Thread-safe. Its lock comes before the outbox's, and it never holds it while
 * it takes the commit lock.
 *
 * <p>The member needs its place in the {@link TurnQueue} while an {@code update} that has the store's own turn claims
 * it, or while requests that were kept out wait. Those are sent again when the place comes first, so they cannot be
 * kept out for ever. A member with a place sends barriers, so that the others can tell it from one that has died.
 */
final class Turns {
    private static final long BEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long DEAD_NANOS = TimeUnit.SECONDS.toNanos(2);

    private record Claimant(Owner owner, BooleanSupplier stillHolds) {}

    private final Outbox outbox;
    private final Supplier<UUID> self;
    private final Clock clock;
    private final long timeoutNanos;
    private final long lockTimeoutNanos;
    private final ReentrantLock lock = new ReentrantLock();

    @GuardedBy("lock")
    private final List<Ticket> waiting = new ArrayList<>();

    @GuardedBy("lock")
    private final Map<UUID, Long> heardNanos = new HashMap<>();

    @GuardedBy("lock")
    private TurnQueue queue = TurnQueue.EMPTY;

    /** The last barrier or end of a turn that this class has sent. The next is sent only once this has ended. */
    @GuardedBy("lock")
    private @Nullable Ticket upkeep;

    @GuardedBy("lock")
    private long movedNanos;

    @GuardedBy("lock")
    private long appliedNanos;

    @GuardedBy("lock")
    private @Nullable Supplier<RuntimeException> refusal;

    private volatile @Nullable Claimant claimant;

    Turns(Outbox outbox, Supplier<UUID> self, Clock clock, long timeoutNanos, long lockTimeoutNanos) {
        this.outbox = outbox;
        this.self = self;
        this.clock = clock;
        this.timeoutNanos = timeoutNanos;
        this.lockTimeoutNanos = lockTimeoutNanos;
    }

    /** Asks for the turn. The ticket is done when this member has it, and ends as {@code TURN} at the lock timeout. */
    Ticket claim(Owner owner, Set<Integer> tables, BooleanSupplier stillHolds) {
        lock.lock();
        try {
            claimant = new Claimant(owner, stillHolds);
            return outbox.add(new Ticket(Ticket.Kind.CLAIM, new Request.TakeTurn(tables).encode()));
        } finally {
            lock.unlock();
        }
    }

    boolean isClaimant(Owner owner) {
        Claimant now = claimant;
        return now != null && now.owner == owner;
    }

    void release(Owner owner) {
        if (isClaimant(owner)) {
            lock.lock();
            try {
                claimant = isClaimant(owner) ? null : claimant;
                advance();
            } finally {
                lock.unlock();
            }
            outbox.flush();
        }
    }

    /** Notes an entry of a member, or a new copy if that is null, with the tickets that were kept out by it. */
    void applied(@Nullable UUID sender, TurnQueue after, List<Ticket> keptOut) {
        lock.lock();
        try {
            long now = clock.nanos();
            appliedNanos = now;
            movedNanos = Objects.equals(after.holder(), queue.holder()) ? movedNanos : now;
            queue = after;
            if (sender != null) {
                heardNanos.put(sender, now);
            }
            keptOut.forEach(ticket -> ticket.sinceNanos = now);
            waiting.addAll(keptOut);
            advance();
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private void advance() {
        Supplier<RuntimeException> reason = refusal;
        if (reason != null) {
            takeWaiting(ticket -> true).forEach(ticket -> ticket.fail(reason, false));
            return;
        }
        boolean queued = queue.has(self.get());
        if (!queued || self.get().equals(queue.holder())) {
            for (Ticket ticket : takeWaiting(any -> true)) {
                if (ticket.kind == Ticket.Kind.CLAIM) {
                    ticket.decide(Verdict.DONE.code());
                } else {
                    outbox.add(ticket);
                }
            }
        }
        if (queued && claimant == null && waiting.isEmpty()) {
            send(new Request.EndTurn(self.get()).encode());
        }
    }

    @GuardedBy("lock")
    private List<Ticket> takeWaiting(Predicate<Ticket> which) {
        if (waiting.isEmpty()) {
            return List.of();
        }
        List<Ticket> taken = waiting.stream().filter(which).toList();
        waiting.removeIf(which);
        return taken;
    }

    @GuardedBy("lock")
    private void send(@Nullable ByteBuffer request) {
        if (upkeep == null || upkeep.hasEnded()) {
            upkeep = outbox.add(new Ticket(Ticket.Kind.UPKEEP, request));
        }
    }

    /** Ends the waits whose time is up, shows that this member is alive, and asks for the end of a dead one's turn. */
    void step() {
        Claimant now = claimant;
        if (now != null && !now.stillHolds.getAsBoolean()) {
            release(now.owner);
        }
        lock.lock();
        try {
            UUID holder = queue.holder();
            if (holder != null && queue.has(self.get())) {
                expire(clock.nanos());
                advance();
                if (!holder.equals(self.get()) && silenceOf(holder) >= DEAD_NANOS) {
                    send(new Request.EndTurn(holder).encode());
                } else if (silenceOf(self.get()) >= BEAT_NANOS) {
                    send(null);
                }
            }
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private long silenceOf(UUID member) {
        return clock.nanos() - heardNanos.computeIfAbsent(member, unheard -> clock.nanos());
    }

    /**
     * Ends the waits for the turn that have lasted too long. If no entry is applied, not even this member's own
     * barriers, they fail as unavailable. If entries are applied but the turn does not move, they end as lock timeouts.
     */
    @GuardedBy("lock")
    private void expire(long now) {
        if (now - appliedNanos >= Math.max(timeoutNanos, 2 * BEAT_NANOS)) {
            takeWaiting(ticket -> true).forEach(ticket -> ticket.fail(outbox::unavailable, false));
        } else if (now - appliedNanos < 2 * BEAT_NANOS && now - movedNanos >= lockTimeoutNanos) {
            takeWaiting(ticket -> now - ticket.sinceNanos >= lockTimeoutNanos)
                    .forEach(ticket -> ticket.decide(Verdict.TURN.code()));
        }
    }

    /** Fails every wait, now and from now on. */
    void stop(Supplier<RuntimeException> reason) {
        lock.lock();
        try {
            refusal = reason;
            advance();
        } finally {
            lock.unlock();
        }
    }
}
