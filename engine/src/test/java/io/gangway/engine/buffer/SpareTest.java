package io.gangway.engine.buffer;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.common.Keys;
import io.gangway.engine.record.StoreRecord;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SpareTest {
    private static final int LARGE = 1 << 20;

    private final List<byte[]> allocated = new ArrayList<>();
    private final Spare<byte[]> spare = new Spare<>(this::allocate, 1);

    private byte[] allocate(int length) {
        allocated.add(new byte[length]);
        return allocated.get(allocated.size() - 1);
    }

    @Test
    void anArrayIsAllocatedOnceAndHandedOutOnce() {
        for (int i = 0; i < 3; i++) {
            spare.ask(LARGE);
            spare.provide();
        }

        assertThat(allocated).hasSize(1);
        assertThat(spare.heapBytes()).isGreaterThanOrEqualTo(LARGE);
        assertThat(spare.take(LARGE)).isSameAs(allocated.get(0));
        assertThat(spare.take(LARGE)).isNotSameAs(allocated.get(0));
        assertThat(spare.heapBytes()).isZero();
    }

    @Test
    void aSpareOfAnotherLengthIsNotUsed() {
        spare.ask(LARGE);
        spare.provide();

        assertThat(spare.take(2 * LARGE).length).isEqualTo(2 * LARGE);
    }

    @Test
    void anArrayThatComesTooLateIsNotKept() {
        Runnable[] meanwhile = {() -> {}};
        Spare<byte[]> late = new Spare<>(
                length -> {
                    Runnable once = meanwhile[0];
                    meanwhile[0] = () -> {};
                    once.run();
                    return allocate(length);
                },
                1);
        meanwhile[0] = () -> late.take(LARGE);
        late.ask(LARGE);
        late.provide();

        assertThat(late.take(LARGE)).isNotSameAs(allocated.get(1));
    }

    @Test
    void aBufferThatIsProvidedForAllocatesNothingLargeWhileItIsWritten() {
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        WriteBuffer buffer = new WriteBuffer(0, null);
        long most = 0;
        for (int lsn = 1; lsn <= 140_000; lsn++) {
            byte[] key =
                    Keys.of(100, ByteBuffer.allocate(Integer.BYTES).putInt(lsn).array());
            ByteBuffer batch = Batch.allocate(Batch.putBytes(key, 20));
            Batch.put(batch, key, new byte[20]);
            StoreRecord record = StoreRecord.decode(batch.array());
            buffer.provide();
            long before = threads.getCurrentThreadAllocatedBytes();
            buffer.reserve(record);
            buffer.apply(lsn, record.logged());
            most = Math.max(most, threads.getCurrentThreadAllocatedBytes() - before);
        }

        assertThat(most).isLessThan(1_000_000L);
    }
}
