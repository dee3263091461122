package io.gangway.jmh.data;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;

/** What this process has used, as seen from outside any engine. Needs Linux. */
public final class ProcessCounters {
    public static final double MIB = 1 << 20;

    private ProcessCounters() {}

    /** Returns all flushes so far, if the process runs under {@code tools/slow-disk}. */
    public static OptionalLong flushes() {
        String state = System.getenv("SLOW_DISK_STATE");
        if (state == null) {
            return OptionalLong.empty();
        }
        try {
            byte[] bytes = Files.readAllBytes(Path.of(state));
            return OptionalLong.of(
                    ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).getLong());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the bytes passed to write calls so far. */
    public static long writtenBytes() {
        return field("io", "wchar:");
    }

    /** Returns the most memory that has been resident, on the heap and off it. */
    public static double peakResidentMiB() {
        return field("status", "VmHWM:") / 1024.0;
    }

    /** Collects the garbage, and returns what is left on the heap. */
    public static double liveHeapMiB() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / MIB;
    }

    /** Returns the time that the garbage collector has taken so far. */
    public static long collectionMillis() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionTime)
                .sum();
    }

    private static long field(String file, String name) {
        try {
            return Files.readAllLines(Path.of("/proc/self", file)).stream()
                    .filter(line -> line.startsWith(name))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .findFirst()
                    .orElseThrow();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
