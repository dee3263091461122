package io.gangway.cli.text;

import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** A line on standard error that moves while long work goes on, if that is a terminal. Thread-safe. */
public final class Progress implements AutoCloseable {
    private static final String ERASE = "\r\033[K";
    private static final long PERIOD_MILLIS = 250;

    private final AtomicLong bytes = new AtomicLong();
    private final long started = System.nanoTime();
    private final Terminal terminal;
    private volatile LongSupplier done = bytes::get;
    private boolean closed;

    private Progress(Terminal terminal) {
        this.terminal = terminal;
    }

    public static Progress start(Terminal terminal, String activity) {
        Progress progress = new Progress(terminal);
        if (terminal.errIsScreen) {
            Thread painter = new Thread(() -> progress.paint(activity), "progress");
            painter.setDaemon(true);
            painter.start();
        }
        return progress;
    }

    /** Shows progress while some work runs. */
    public static <T> T during(Terminal terminal, String activity, Callable<T> work) throws Exception {
        Progress progress = start(terminal, activity);
        try (progress) {
            return work.call();
        }
    }

    /** Takes the count from a source that only grows, and that may be in another process. */
    public void follow(LongSupplier source) {
        long before = source.getAsLong();
        done = () -> source.getAsLong() - before;
    }

    public void add(long doneBytes) {
        bytes.addAndGet(doneBytes);
    }

    private synchronized void paint(String activity) {
        try {
            while (!closed) {
                long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - started);
                long count = doneBytes();
                terminal.err.print(
                        ERASE + activity + ": " + seconds + " s" + (count == 0 ? "" : ", " + Units.bytes(count)));
                wait(PERIOD_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private long doneBytes() {
        try {
            return done.getAsLong();
        } catch (RuntimeException e) {
            // If the source fails, the work fails for the same reason, and reports it.
            return 0;
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (terminal.errIsScreen) {
            terminal.err.print(ERASE);
        }
    }
}
