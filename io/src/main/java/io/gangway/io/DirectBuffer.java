package io.gangway.io;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.util.internal.CleanableDirectBuffer;
import io.netty.util.internal.PlatformDependent;
import java.io.Closeable;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Aligned memory off the heap, freed at {@link #close} and not when the collector gets to it.
 *
 * <p>The owner must make sure that no thread touches it after that: the JVM could crash.
 */
public final class DirectBuffer implements Closeable {
    // Netty's pooled allocators keep thread-local caches, which would outlive a redeploy. Owners reuse their buffers.
    private static final ByteBufAllocator ALLOCATOR = new UnpooledByteBufAllocator(true, true);

    // From JDK 25 on Netty does not use Unsafe, and ALLOCATOR then leaves freeing to the collector.
    private static final boolean ALLOCATOR_FREES = Runtime.version().feature() < 25 || !hasFreeingAllocation();

    private final Runnable free;
    private final Runnable afterClose;
    private boolean closed;
    private final ByteBuffer bytes;

    /** Allocates a buffer with undefined contents, at a multiple of an alignment that is a power of two. */
    public DirectBuffer(int capacity, int alignment) {
        this(capacity, alignment, () -> {});
    }

    DirectBuffer(int capacity, int alignment, Runnable afterClose) {
        this.afterClose = afterClose;
        int padded = capacity + alignment;
        ByteBuffer whole;
        if (ALLOCATOR_FREES) {
            ByteBuf memory = ALLOCATOR.directBuffer(padded, padded);
            whole = memory.nioBuffer(0, padded);
            free = memory::release;
        } else {
            CleanableDirectBuffer memory = PlatformDependent.allocateDirect(padded, true);
            whole = memory.buffer();
            free = memory::clean;
        }
        int skipped = (alignment - whole.alignmentOffset(0, alignment)) % alignment;
        bytes = whole.slice(skipped, capacity).order(ByteOrder.LITTLE_ENDIAN);
    }

    public DirectBuffer(int capacity) {
        this(capacity, 64);
    }

    /** Returns the memory, always as the same little-endian buffer. */
    public ByteBuffer bytes() {
        return bytes;
    }

    public int capacity() {
        return bytes.capacity();
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            free.run();
            afterClose.run();
        }
    }

    /**
     * Says whether Netty can allocate memory that is freed on request. Netty 4.1, which some frameworks bring, lacks
     * that call, and the module path may hide it.
     */
    private static boolean hasFreeingAllocation() {
        try {
            PlatformDependent.allocateDirect(1, true).clean();
            return true;
        } catch (LinkageError e) {
            return false;
        }
    }

    /** Returns how much direct memory this JVM allows. */
    static long limitBytes() {
        Pattern flag = Pattern.compile("-XX:MaxDirectMemorySize=([1-9]\\d{0,14})([kKmMgG]?)");
        long limit = Runtime.getRuntime().maxMemory();
        for (String argument : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            Matcher match = flag.matcher(argument);
            if (match.matches()) {
                String unit = match.group(2).toLowerCase(Locale.ROOT);
                limit = Long.parseLong(match.group(1)) << (unit.isEmpty() ? 0 : 10 * (1 + "kmg".indexOf(unit)));
            }
        }
        return limit;
    }
}
