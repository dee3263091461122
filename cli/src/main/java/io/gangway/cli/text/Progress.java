package io.gangway.cli.text;

import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** A line on standard error that moves while long work goes on, if that is a terminal. Thread-safe. */
public final class Progress implements AutoCloseable {
    private static final String ERASE = "\r\033[K";
    private static final long PERIOD_MILLIS = 250;

    private final AtomicLong bytes = new AtomicLong();
    private final long started = System.nanoTime();
    private final Terminal terminal;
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

    public void add(long doneBytes) {
        bytes.addAndGet(doneBytes);
    }

    private synchronized void paint(String activity) {
        try {
            while (!closed) {
                long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - started);
                String done = bytes.get() == 0 ? "" : ", " + Units.bytes(bytes.get());
                terminal.err.print(ERASE + activity + ": " + seconds + " s" + done);
                wait(PERIOD_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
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
