package io.gangway.engine.replica;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A request or a barrier on its way, and what its sender waits on. It ends once. Thread-safe. */
final class Ticket {
    /** What it is for. */
    enum Kind {
        /** It may change users' data, so it can end with an unknown outcome. */
        COMMIT,
        /** As {@code COMMIT}, with so many writes that it gets an entry to itself. */
        LARGE_COMMIT,
        /** It asks for the turn, and is not sent again once its member has that. */
        CLAIM,
        BARRIER,
        /** It is the cluster's own, and is sent before commits may begin too. */
        UPKEEP
    }

    private record Outcome(int verdict, @Nullable Supplier<RuntimeException> failure, boolean mayTakeEffect) {}

    final Kind kind;

    /** Null for a barrier. */
    final @Nullable ByteBuffer request;

    /**
     * When its timeout began. The lock of the {@link Outbox} or the {@link Turns} that holds the ticket guards this and
     * the next two fields.
     */
    long sinceNanos;

    /** When its call first waited for a lock of this member's, or null if it never did. */
    @Nullable
    Long calledNanos;

    /** How much of a request that goes in pieces has been stored. */
    int storedBytes;

    private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

    Ticket(Kind kind, @Nullable ByteBuffer request) {
        this.kind = kind;
        this.request = request;
    }

    int bytes() {
        return request == null ? 0 : request.remaining();
    }

    /** Says whether a user's thread waits for it, which may soon be back with another. */
    boolean isUsers() {
        return kind != Kind.UPKEEP && !hasEnded();
    }

    boolean goesInPieces() {
        return bytes() > Request.PIECE_BYTES;
    }

    boolean goesAlone() {
        return kind == Kind.LARGE_COMMIT || goesInPieces();
    }

    /** Says whether what {@link #next} returns can change users' data. */
    boolean isDecisive() {
        return (kind == Kind.COMMIT || kind == Kind.LARGE_COMMIT) && !hasLaterPieces();
    }

    boolean hasLaterPieces() {
        return bytes() - storedBytes > Request.PIECE_BYTES;
    }

    /** Returns the request, or its next piece. */
    ByteBuffer next() {
        ByteBuffer whole = Objects.requireNonNull(request);
        return goesInPieces()
                ? new Request.Piece(
                                storedBytes,
                                bytes(),
                                whole.slice(storedBytes, Math.min(Request.PIECE_BYTES, bytes() - storedBytes)))
                        .encode()
                : whole;
    }

    void decide(int verdict) {
        outcome.complete(new Outcome(verdict, null, false));
    }

    /** Ends it with a failure. The waiting thread makes the exception, so that it has that thread's stack. */
    void fail(Supplier<RuntimeException> failure, boolean mayTakeEffect) {
        outcome.complete(new Outcome(0, failure, mayTakeEffect));
    }

    boolean hasEnded() {
        return outcome.isDone();
    }

    /** Waits for its end, whatever interrupts come. */
    void join() {
        outcome.join();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the action reports its own failures
    void onEnd(Runnable action, Executor executor) {
        outcome.thenRunAsync(action, executor);
    }

    /** Returns the verdict of a ticket that has ended, or throws its failure. */
    int verdict() {
        Outcome ended = outcome.join();
        if (ended.failure != null) {
            throw ended.failure.get();
        }
        return ended.verdict;
    }

    /** Says whether it has failed with an unknown outcome. */
    boolean mayTakeEffect() {
        return outcome.join().mayTakeEffect;
    }
}
