package io.gangway.engine.replica;

import io.gangway.ConflictException;
import io.gangway.Durability;
import io.gangway.engine.Engine;
import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.commit.Cluster;
import io.gangway.engine.commit.Commit;
import io.gangway.engine.commit.Lifecycle;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.Keys;
import io.gangway.engine.lock.Owner;
import io.gangway.engine.memory.Charge;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.view.Pin;
import io.gangway.wal.core.Log;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes the commits of one engine through the cluster: encode, clear, send, and act on the verdict. Thread-safe.
 *
 * <p>A commit first waits for this member's own locks and for prepared transactions, as it would in a single store. It
 * keeps its locks until its verdict is applied here, so the next in their queue reads what it wrote.
 */
final class Forwarder implements Cluster {
    /**
     * A commit may take the heap divided by this. Its sender holds up to five copies of it at once, and a member that
     * has no memory to apply it stops.
     */
    private static final int HEAP_SHARES = 8;

    private enum Next {
        COMMITTED,
        DECLINED,
        SEND_AGAIN
    }

    private final Engine engine;
    private final Post post;

    Forwarder(Engine engine, Post post) {
        this.engine = engine;
        this.post = post;
    }

    @Override
    public boolean commit(Commit commit) {
        try {
            ByteBuffer request = encode(commit);
            boolean caughtUp = false;
            while (true) {
                Ticket ticket = new Ticket(Ticket.Kind.COMMIT, request);
                if (engine.committer().commitHere(clearance(commit, ticket), Durability.DEFERRED)) {
                    post.await(ticket, engine.waits());
                    Next next = conclude(commit, ticket);
                    if (next != Next.SEND_AGAIN) {
                        return next == Next.COMMITTED;
                    }
                } else if (caughtUp) {
                    return false;
                } else {
                    // The precondition has failed, but on a state that may be out of date. So it is tried once more.
                    catchUp();
                    caughtUp = true;
                }
            }
        } catch (RuntimeException e) {
            commit.transaction().fail(e);
            throw e;
        }
    }

    @Override
    public void commitAsync(Commit commit, Consumer<@Nullable RuntimeException> callback) {
        ByteBuffer request;
        try {
            request = encode(commit);
        } catch (RuntimeException e) {
            commit.transaction().fail(e);
            post.callbacks.execute(() -> callback.accept(e));
            return;
        }
        sendAsync(commit, request, callback);
    }

    private void sendAsync(Commit commit, ByteBuffer request, Consumer<@Nullable RuntimeException> callback) {
        Ticket ticket = new Ticket(Ticket.Kind.COMMIT, request);
        ticket.onEnd(() -> concludeAsync(commit, ticket, callback), post.callbacks);
        engine.blockedCommits().commit(clearance(commit, ticket), failure -> {
            if (failure == null) {
                post.outbox.flush();
            } else {
                callback.accept(failure);
            }
        });
    }

    private void concludeAsync(Commit commit, Ticket ticket, Consumer<@Nullable RuntimeException> callback) {
        Next next;
        try {
            next = conclude(commit, ticket);
        } catch (RuntimeException e) {
            commit.transaction().fail(e);
            callback.accept(e);
            return;
        }
        if (next == Next.SEND_AGAIN) {
            sendAsync(commit, Objects.requireNonNull(ticket.request), callback);
        } else {
            callback.accept(null);
        }
    }

    private Commit clearance(Commit commit, Ticket ticket) {
        return commit.clearance(() -> {
            ticket.calledNanos = commit.owner().firstWaitNanos();
            post.outbox.add(ticket);
        });
    }

    private ByteBuffer encode(Commit commit) {
        long limit = Math.min(
                Log.MAX_RECORD_BYTES - Request.PIECE_BYTES,
                engine.settings().environment().memory().heapBytes() / HEAP_SHARES);
        long room = limit - commit.record().loggedBytes();
        Pin pin = commit.unchanged().size() == 0 ? null : commit.transaction().pin();
        try {
            byte[] evidence = pin == null ? Keys.EMPTY : Evidence.of(pin, commit.unchanged(), room);
            if (evidence.length <= room) {
                charge(
                        commit.transaction().charge(),
                        (long) evidence.length + commit.record().loggedBytes());
                return Request.Write.encode(
                        post.turns.isClaimant(commit.owner()),
                        pin == null ? 0 : pin.lsn(),
                        evidence,
                        commit.record().payload());
            }
        } catch (OutOfMemoryError e) {
            throw commit.transaction().charge().refusal(commit.record().loggedBytes(), e);
        }
        throw new IllegalArgumentException(
                "In a cluster, a transaction's writes and reads may take an eighth of the heap, " + limit
                        + " bytes. This one is larger, and was rolled back;"
                        + " commit in parts, or raise -Xmx on every node");
    }

    /**
     * Reserves memory for three more copies: the request, its pieces and the applier's. That is done now, because the
     * commit cannot be refused once it is sent.
     */
    private static void charge(Charge charge, long requestBytes) {
        long total = charge.bytes() + 3 * requestBytes;
        if (!charge.tryCover(total)) {
            throw charge.refusal(total, null);
        }
    }

    /** Ends a transaction whose ticket has ended, or takes it back. Throws unless it has committed or may go on. */
    private Next conclude(Commit commit, Ticket ticket) {
        Lifecycle transaction = commit.transaction();
        int verdict;
        try {
            verdict = ticket.verdict();
        } catch (RuntimeException e) {
            if (ticket.mayTakeEffect()) {
                // The commit may still take effect, so the transaction must not count as rolled back: XA would report
                // that as a refusal.
                transaction.conclude();
            } else {
                transaction.takeBack();
            }
            throw e;
        }
        if (Verdict.of(verdict) == Verdict.DONE) {
            transaction.conclude();
        } else {
            transaction.takeBack();
        }
        return switch (Verdict.of(verdict)) {
            case DONE -> Next.COMMITTED;
            case DECLINED -> Next.DECLINED;
            case AGAIN -> Next.SEND_AGAIN;
            case CONFLICT -> throw conflict(commit, ticket, Verdict.detailOf(verdict));
            case TURN -> throw engine.conflicts().keptOut();
            case DROPPED ->
                throw new IllegalStateException(
                        "A table that the transaction wrote to was dropped; get a new handle from the store");
        };
    }

    private ConflictException conflict(Commit commit, Ticket ticket, int item) {
        Request.Write write = (Request.Write) Request.decode(Objects.requireNonNull(ticket.request));
        return engine.conflicts().changed(commit.owner(), Evidence.keyAt(write.evidence(), item));
    }

    @Override
    public void catchUp() {
        post.ask(Ticket.Kind.BARRIER, null, engine.waits());
    }

    @Override
    public byte @Nullable [] firstLapsed(Pin pin, Footprint reads, long micros) {
        long pinned = pin.state().micros();
        return new Stored(pin, new PackedBatch())
                .findByDeadline(reads, deadline -> deadline > pinned && deadline <= micros);
    }

    @Override
    public void takeTurn(Owner owner, Set<Integer> tables) {
        if (hasOwnTurn(owner)) {
            Ticket ticket = post.turns.claim(owner, tables, () -> hasOwnTurn(owner));
            post.await(ticket, engine.waits());
            if (Verdict.of(ticket.verdict()) == Verdict.TURN) {
                throw engine.conflicts().keptOut();
            }
        }
    }

    private boolean hasOwnTurn(Owner owner) {
        StoreState state = engine.state();
        state.lock.lock();
        try {
            return state.locks().hasTurn(owner);
        } finally {
            state.lock.unlock();
        }
    }

    @Override
    public void releaseTurn(Owner owner) {
        post.turns.release(owner);
    }

    @Override
    public @Nullable RuntimeException outage() {
        return post.outbox.outage(engine.settings().lockTimeoutNanos());
    }

    @Override
    public boolean leads() {
        return post.sequencer.leads();
    }
}
