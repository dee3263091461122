package io.gangway.damage;

import static io.gangway.testing.Bytes.MIB;
import static io.gangway.testing.Bytes.noise;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.gangway.testing.Seeds;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.List;

/** What the tests that feed forged bytes to a reader have in common. */
public final class Fuzzing {
    /** How long Jazzer runs, unless {@code -Djazzer.max_duration} says otherwise. */
    public static final String DURATION = "10m";

    private static final int MAX_ALLOCATED_BYTES = 128 * MIB;

    /** Forges something according to an input, and reads it. */
    public interface Target {
        void run(byte[] edits) throws IOException;
    }

    private Fuzzing() {}

    /** Runs a target that starts no threads, and fails if it allocates far more than a small specimen needs. */
    public static void inLittleMemory(byte[] edits, Target target) throws IOException {
        // The first run may load classes, and Jazzer allocates much to instrument those.
        if (bytesAllocatedBy(target, edits) >= MAX_ALLOCATED_BYTES) {
            assertThat(bytesAllocatedBy(target, edits)).as("allocated bytes").isLessThan(MAX_ALLOCATED_BYTES);
        }
    }

    private static long bytesAllocatedBy(Target target, byte[] edits) throws IOException {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        target.run(edits);
        return threads.getCurrentThreadAllocatedBytes() - before;
    }

    /** Runs a target with one to three random edits for each of so many seeds. */
    public static void seeded(int count, Target target) {
        Seeds.first(count).forEach(seed -> {
            try {
                target.run(noise(seed, 4 + 4 * (int) (seed % 3)));
            } catch (IOException | RuntimeException | Error e) {
                throw new AssertionError("seed " + seed, e);
            }
        });
    }

    /** Edits some arrays in place. Each four bytes of an input are an array, an offset, and a value to XOR there. */
    public static void edit(List<byte[]> parts, byte[] edits) {
        for (ByteBuffer rest = ByteBuffer.wrap(edits); rest.remaining() >= 4; ) {
            byte[] part = parts.get(Byte.toUnsignedInt(rest.get()) % parts.size());
            part[rest.getChar() % part.length] ^= rest.get();
        }
    }
}
