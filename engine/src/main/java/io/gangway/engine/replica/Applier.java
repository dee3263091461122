package io.gangway.engine.replica;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.Durability;
import io.gangway.StoreException;
import io.gangway.engine.Engine;
import io.gangway.engine.commit.Commit;
import io.gangway.engine.commit.Lifecycle;
import io.gangway.engine.record.StoreRecord;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Applies the cluster's entries to a member's store, each as one record, and tells the member's own senders.
 * Thread-safe; one entry, sync, replacement or close at a time.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>A record holds its entry's position and verdicts with its writes. So after a crash the store is as it was after
 *       some entry, and the entries from there on lead to the same verdicts again.
 *   <li>Records are not waited for, since the cluster's log has them. That log may be cut only up to {@link #durable}.
 *   <li>A member that cannot apply an entry applies none after it.
 * </ol>
 */
final class Applier {
    private final Member member;
    private final Post post;
    private final Signature self;
    private final Agreement agreement;
    private final ReentrantLock lock = new ReentrantLock();

    @GuardedBy("lock")
    private Books books;

    @GuardedBy("lock")
    private boolean closed;

    private volatile Position position;
    private volatile Position durable;
    private volatile boolean started;

    Applier(Member member, Signature self, Agreement agreement) {
        this.member = member;
        this.post = member.post();
        this.self = self;
        this.agreement = agreement;
        this.books = new Books(member.engineNow().state().views());
        this.position = books.position();
        this.durable = position;
    }

    /** Takes up what the store holds, once the member knows who it is. */
    void connect() {
        lock.lock();
        try {
            durable = books.position();
            publish(null);
        } finally {
            lock.unlock();
        }
    }

    void apply(Position at, byte[] bytes) {
        lock.lock();
        try {
            if (closed || at.index() <= position.index()) {
                return;
            }
            Engine engine = member.engineNow();
            engine.checkUsable();
            Entry entry = Entry.decode(bytes);
            if (!entry.member().equals(self.member())) {
                agreement.compare(entry.member(), entry.seen());
            }
            if (books.isNew(entry)) {
                engine.committer()
                        .commitHere(
                                new Commit(decide(engine, entry, at), Lifecycle.writeOnly(engine.state())),
                                Durability.DEFERRED);
                publish(entry.member());
            }
        } catch (RuntimeException | Error e) {
            // The books in memory may now be ahead of the store, so no later entry may be decided by them.
            member.engineNow().failure().set(e);
            throw e;
        } finally {
            lock.unlock();
        }
        post.outbox.flush();
    }

    @GuardedBy("lock")
    private StoreRecord decide(Engine engine, Entry entry, Position at) {
        try (Step step = new Step(engine.state(), books, entry)) {
            return step.decide(at);
        }
    }

    /**
     * Announces the store's position, and gives this member's senders their verdicts. Those are read from the books, so
     * they also arrive with a pulled copy that includes the batch.
     */
    @GuardedBy("lock")
    private void publish(@Nullable UUID sender) {
        position = books.position();
        agreement.reached(new Agreement.Point(member.engineNow().state().marks().applied(), books.hash()));
        if (books.isStarted()) {
            started = true;
            post.outbox.start();
        }
        Books.Sender own = books.sender(self.member());
        if (own != null && own.incarnation() > self.incarnation()) {
            throw new StoreException(
                    "The cluster has heard from a later opening of this node, so its directory is an old"
                            + " copy, or is in use twice; empty it, and start the node again");
        }
        List<Ticket> keptOut = own != null && own.incarnation() == self.incarnation()
                ? post.outbox.decided(own.number(), own.verdicts())
                : List.of();
        post.turns.applied(sender, books.turns(), keptOut);
    }

    Position position() {
        return position;
    }

    Position durable() {
        return durable;
    }

    boolean isSeeded() {
        lock.lock();
        try {
            return books.isSeeded();
        } finally {
            lock.unlock();
        }
    }

    boolean isStarted() {
        return started;
    }

    /** Makes all that was applied durable. Entries are applied meanwhile. */
    Position sync() {
        Position reached;
        Engine engine;
        lock.lock();
        try {
            reached = position;
            engine = member.engineNow();
        } finally {
            lock.unlock();
        }
        engine.whileOpen(() -> engine.log().sync(engine.log().lastLsn()));
        lock.lock();
        try {
            durable = reached.index() > durable.index() ? reached : durable;
            return durable;
        } finally {
            lock.unlock();
        }
    }

    InputStream export() {
        lock.lock();
        try {
            member.engineNow().checkUsable();
            return new Export(member.engineNow());
        } finally {
            lock.unlock();
        }
    }

    /** Puts a copy in the store's place, unless the store has come further meanwhile. */
    void replace(Swap swap, Position copied) throws IOException {
        Engine old = member.engineNow();
        lock.lock();
        try {
            if (closed || (copied.index() <= position.index() && !position.equals(Position.NONE))) {
                swap.discard();
                return;
            }
            member.engineNow().checkUsable();
            member.replace(swap::exchange);
            takeUpCopy();
        } finally {
            lock.unlock();
        }
        post.outbox.flush();
        old.close();
    }

    @GuardedBy("lock")
    private void takeUpCopy() {
        try {
            books = new Books(member.engineNow().state().views());
            connect();
        } catch (RuntimeException | Error e) {
            member.engineNow().failure().set(e);
            throw e;
        }
    }

    /** Waits for the entry under way, and ignores later ones. */
    void close() {
        lock.lock();
        try {
            closed = true;
        } finally {
            lock.unlock();
        }
    }
}
