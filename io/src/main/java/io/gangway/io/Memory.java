package io.gangway.io;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The memory of a JVM, as the stores and logs in it share it. Thread-safe. */
public final class Memory {
    private static final long JVM_DIRECT_BYTES = DirectBuffer.limitBytes();

    private final long heapBytes;
    private final long directBytes;
    private final BufferBudget buffers;
    private final Map<Class<?>, Object> shared = new ConcurrentHashMap<>();

    public Memory(long heapBytes, long directBytes) {
        this.heapBytes = heapBytes;
        this.directBytes = directBytes;
        this.buffers = new BufferBudget(directBytes);
    }

    /** Returns a new instance with the JVM's limits. It shares its budgets with no other instance. */
    public static Memory ofJvm() {
        return new Memory(Runtime.getRuntime().maxMemory(), JVM_DIRECT_BYTES);
    }

    public long heapBytes() {
        return heapBytes;
    }

    public long directBytes() {
        return directBytes;
    }

    public BufferBudget buffers() {
        return buffers;
    }

    /** Says whether the heap has this many bytes free. If it seems not to, this collects garbage and looks again. */
    public static boolean isFree(long bytes) {
        if (freeBytes() < bytes) {
            System.gc();
        }
        return freeBytes() >= bytes;
    }

    private static long freeBytes() {
        Runtime runtime = Runtime.getRuntime();
        return runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
    }

    /** Returns the one object of a type that divides a part of this memory, which is made on first use. */
    public <T> T shared(Class<T> type, Function<Memory, T> factory) {
        return type.cast(shared.computeIfAbsent(type, absent -> factory.apply(this)));
    }
}
