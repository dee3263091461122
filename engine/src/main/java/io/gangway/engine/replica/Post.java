package io.gangway.engine.replica;

import io.gangway.engine.common.Settings;
import io.gangway.io.Callbacks;
import io.gangway.io.Environment;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How a member's threads reach the cluster and wait for it, whichever engine they work on. Thread-safe.
 */
final class Post {
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

    final Sequencer sequencer;
    final Outbox outbox;
    final Turns turns;

    /**
     * Runs the callbacks of asynchronous commits. An engine's own executor would not do, since a commit may outlive the
     * engine when a copy replaces that.
     */
    final Callbacks callbacks;

    private final Environment environment;

    Post(
            Settings settings,
            long timeoutNanos,
            Sequencer sequencer,
            Outbox.Author author,
            Supplier<UUID> self,
            Runnable hurry) {
        this.environment = settings.environment();
        this.sequencer = sequencer;
        this.outbox = new Outbox(sequencer, author, settings.clock(), timeoutNanos, hurry);
        this.turns = new Turns(outbox, self, settings.clock(), timeoutNanos, settings.lockTimeoutNanos());
        this.callbacks = new Callbacks(environment);
    }

    /** Sends a request, or a barrier if that is null, and returns its verdict. */
    int ask(Ticket.Kind kind, @Nullable ByteBuffer request, Waits waits) {
        Ticket ticket = outbox.add(new Ticket(kind, request));
        await(ticket, waits);
        return ticket.verdict();
    }

    /** Sends a ticket that is in the outbox, and waits for its end. */
    void await(Ticket ticket, Waits waits) {
        long began = waits.begin(WaitEvent.REPLICATION);
        try {
            outbox.flush();
            while (!environment.threaded() && !ticket.hasEnded()) {
                pause();
            }
            ticket.join();
        } finally {
            waits.end(WaitEvent.REPLICATION, began);
        }
    }

    /** Lets a little time pass. Without threads, that is when a test's clock delivers entries. */
    void pause() {
        environment.clock().sleep(TimeUnit.MILLISECONDS.toNanos(1));
        if (!environment.threaded()) {
            step();
        }
    }

    /** Returns the nanoseconds until the next step. */
    long step() {
        turns.step();
        long pause = outbox.step();
        return pause > 0 ? Math.min(pause, TICK_NANOS) : TICK_NANOS;
    }

    /** Fails every wait, now and from now on. */
    void stop(Supplier<RuntimeException> reason, Supplier<RuntimeException> unknown) {
        outbox.stop(reason, unknown);
        turns.stop(reason);
    }
}
