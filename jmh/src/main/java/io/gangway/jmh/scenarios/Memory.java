package io.gangway.jmh.scenarios;

import io.gangway.jmh.data.ProcessCounters;
import java.util.Map;

/** The two figures for memory. */
final class Memory {
    static final String PEAK = "peak RSS MiB";

    private Memory() {}

    /** Adds the process's peak so far, and the heap that is reachable now. */
    static void report(Map<String, Double> figures) {
        figures.put(PEAK, ProcessCounters.peakResidentMiB());
        figures.put("live heap MiB", ProcessCounters.liveHeapMiB());
    }
}
