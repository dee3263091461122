package io.gangway.chronicle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codec;
import io.gangway.Codecs;
import io.gangway.Store;
import java.nio.file.Path;
import java.util.Arrays;
import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesMarshallable;
import net.openhft.chronicle.bytes.BytesOut;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChronicleCodecsTest {
    private static final Codec<Order> CODEC = ChronicleCodecs.of(Order::new);

    public static final class Order implements BytesMarshallable {
        public long quantity;
        public double price;
        public String note;
    }

    private static class Hidden implements BytesMarshallable {
        long number;
    }

    private static final class HandWritten extends Hidden {
        @Override
        public void writeMarshallable(BytesOut<?> out) {
            out.writeStopBit(number).writeUtf8("x").writeInt(7);
        }

        @Override
        public void readMarshallable(BytesIn<?> in) {
            number = in.readStopBit() + in.readUtf8().length() + in.readInt();
        }
    }

    @Test
    void aClassWithHiddenFieldsMustMarshalItself() {
        Codec<HandWritten> codec = ChronicleCodecs.of(HandWritten::new);

        assertThat(codec.decode(codec.encode(new HandWritten())).number).isEqualTo(8);
        assertThatThrownBy(() -> ChronicleCodecs.of(Hidden::new).encode(new Hidden()))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("public");
    }

    @Test
    void anObjectSurvivesReopening(@TempDir Path directory) {
        Order order = new Order();
        order.quantity = Long.MIN_VALUE;
        order.price = 0.1;
        order.note = "é😀".repeat(5000);
        try (Store store = Store.open(directory)) {
            store.put(store.table("orders", Codecs.LONG, CODEC), 1L, order);
        }

        try (Store store = Store.open(directory)) {
            assertThat(store.get(store.table("orders", Codecs.LONG, CODEC), 1L))
                    .usingRecursiveComparison()
                    .isEqualTo(order);
        }
    }

    @Test
    void bytesOfAnotherShapeAreRefused() {
        byte[] stored = CODEC.encode(new Order());

        assertThatThrownBy(() -> CODEC.decode(Arrays.copyOf(stored, stored.length + 3)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("left 3");
    }
}
