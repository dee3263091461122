package io.gangway.wal.core;

import io.gangway.io.Clock;
import io.gangway.io.Environment;
import io.gangway.io.Worker;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Flushes for those who do not wait: asynchronous and deferred commits. Thread-safe. */
final class BackgroundWriter implements Closeable {
    /** Well inside the 200 ms that a deferred commit is promised. */
    private static final long DEFERRED_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private record Request(long lsn, Consumer<@Nullable IOException> callback) {}

    private final GroupCommit group;
    private final Backlog backlog;
    private final Executor callbacks;
    private final Clock clock;
    private final Worker worker;
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private volatile boolean urgent;
    private volatile boolean deferred;
    private volatile long deferredAt;
    private volatile boolean closed;

    BackgroundWriter(Environment environment, GroupCommit group, Backlog backlog, Executor callbacks) {
        this.group = group;
        this.backlog = backlog;
        this.callbacks = callbacks;
        this.clock = environment.clock();
        this.worker = new Worker(environment, "log-writer", this::step);
    }

    void whenDurable(long lsn, Consumer<@Nullable IOException> callback) {
        requests.add(new Request(lsn, callback));
        if (closed) {
            step();
        } else {
            worker.wake();
        }
    }

    void flushNow() {
        urgent = true;
        worker.wake();
    }

    void flushSoon() {
        if (!deferred) {
            deferredAt = clock.nanos();
            deferred = true;
            worker.wake();
        }
    }

    /** One step of the background work; returns the nanoseconds until the next. */
    long step() {
        List<Request> served = new ArrayList<>();
        long through = backlog.lastLsn();
        for (Request request = requests.poll(); request != null; request = requests.poll()) {
            served.add(request);
            if (request.lsn > through) {
                // This record came after the step began. Stop here, or a steady stream would put the flush off.
                worker.wake();
                break;
            }
        }
        long dueNanos = deferred ? deferredAt + DEFERRED_NANOS - clock.nanos() : Worker.IDLE;
        if (served.isEmpty() && !urgent && dueNanos > 0) {
            return dueNanos;
        }
        // The flags are cleared before the LSN is read, so a record is either in this flush or sets them again.
        urgent = false;
        deferred = false;
        IOException failure = sync(backlog.lastLsn());
        long durable = group.durableLsn();
        for (Request request : served) {
            callbacks.execute(() -> request.callback.accept(request.lsn <= durable ? null : failure));
        }
        return Worker.IDLE;
    }

    private @Nullable IOException sync(long lsn) {
        try {
            group.sync(lsn);
            return null;
        } catch (IOException e) {
            return e;
        }
    }

    /** Serves the requests that are left. The backlog must be closed. */
    @Override
    public void close() {
        worker.close();
        closed = true;
        step();
    }
}
