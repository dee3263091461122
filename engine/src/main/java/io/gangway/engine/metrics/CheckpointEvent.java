package io.gangway.engine.metrics;

import io.gangway.checkpoint.policy.Report;
import java.util.Locale;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** A {@link Report} for the flight recorder. */
@Name("io.gangway.Checkpoint")
@Label("Checkpoint")
@Description("A checkpoint, a compaction or a backup has ended")
@Category("Gangway")
@StackTrace(false)
final class CheckpointEvent extends Event {
    @Label("Store")
    String store = "";

    @Label("Cause")
    String cause = "";

    @Label("Pages")
    long pages;

    @Label("Written")
    @DataAmount
    long written;

    @Label("Syncs")
    long syncs;

    @Label("Longest Sync")
    @Timespan
    long longestSync;

    @Label("Slept")
    @Timespan
    long slept;

    @Label("Took")
    @Timespan
    long took;

    static void emit(String store, Report report) {
        CheckpointEvent event = new CheckpointEvent();
        event.store = store;
        event.cause = report.cause().name().toLowerCase(Locale.ROOT);
        event.pages = report.pages();
        event.written = report.bytes();
        event.syncs = report.syncs();
        event.longestSync = report.longestSyncNanos();
        event.slept = report.sleptNanos();
        event.took = report.durationNanos();
        event.commit();
    }
}
