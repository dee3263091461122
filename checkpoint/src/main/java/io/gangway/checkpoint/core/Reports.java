package io.gangway.checkpoint.core;

import io.gangway.checkpoint.policy.Report;
import io.gangway.io.Text;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Logs and keeps what checkpoints, compactions and backups have done. Thread-safe. */
public final class Reports {
    private static final Logger LOG = System.getLogger(Checkpointer.class.getName());

    private final String store;
    private final AtomicLong checkpoints = new AtomicLong();
    private volatile @Nullable Report last;
    private volatile Consumer<Report> listener = report -> {};

    Reports(Path directory) {
        store = Text.quote(directory);
    }

    public void add(Report report) {
        last = report;
        if (report.cause().isCheckpoint()) {
            checkpoints.incrementAndGet();
        }
        // Not INFO, which the JDK prints on standard error unless it is told otherwise.
        LOG.log(Level.DEBUG, () -> "Checkpoint of " + store + ": " + report);
        listener.accept(report);
    }

    void failed(Throwable cause) {
        LOG.log(Level.WARNING, "A checkpoint of {0} failed; nothing is lost: {1}", store, Text.quote(cause));
    }

    void drainFailed(Throwable cause) {
        LOG.log(Level.WARNING, "The runs of {0} could not be merged; nothing is lost: {1}", store, Text.quote(cause));
    }

    public long checkpoints() {
        return checkpoints.get();
    }

    public @Nullable Report last() {
        return last;
    }

    /** Sets who hears of each report, in the thread that did the work. */
    public void listen(Consumer<Report> newListener) {
        listener = newListener;
    }
}
