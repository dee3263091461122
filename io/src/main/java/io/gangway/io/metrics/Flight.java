package io.gangway.io.metrics;

import io.gangway.io.Waits;
import java.nio.file.Path;
import jdk.jfr.FlightRecorder;

/** The guard in front of every flight recorder event, since loading an event's class takes a noticeable time. */
public final class Flight {
    private static final boolean PRESENT = isVisible();

    private Flight() {}

    /** Asks the class loader, since an application server may hide a module that the JVM has. */
    private static boolean isVisible() {
        try {
            Class.forName("jdk.jfr.FlightRecorder", false, Flight.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    /** Says whether anything in this JVM has started the recorder. */
    public static boolean isOn() {
        return PRESENT && FlightRecorder.isInitialized();
    }

    /** Has the long waits of a store or a log recorded, from whenever the recorder is on. */
    public static void recordLongWaits(Waits waits, Path directory) {
        String store = directory.toAbsolutePath().toString();
        waits.onLongWait((event, nanos) -> {
            if (isOn()) {
                LongWaitEvent.emit(store, Waits.nameOf(event), nanos);
            }
        });
    }
}
