package io.gangway.io.metrics;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Timespan;

/** Recorded as the wait ends, so its length is a field: an event's own start cannot be set back. */
@Name("io.gangway.LongWait")
@Label("Long Wait")
@Description("A thread waited for 20 ms or more")
@Category("Gangway")
final class LongWaitEvent extends Event {
    @Label("Store")
    String store = "";

    @Label("Wait Event")
    String event = "";

    @Label("Waited")
    @Timespan
    long waited;

    static void emit(String store, String event, long nanos) {
        LongWaitEvent wait = new LongWaitEvent();
        wait.store = store;
        wait.event = event;
        wait.waited = nanos;
        wait.commit();
    }
}
