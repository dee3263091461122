package io.gangway.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Table;
import io.gangway.chronicle.ChronicleCodecs;
import net.openhft.chronicle.bytes.BytesMarshallable;
import org.junit.jupiter.api.Test;

class ChronicleTest extends OpenStore {
    /** Public, for Chronicle's default marshalling. */
    public static final class Order implements BytesMarshallable {
        public long quantity;
    }

    @Test
    void aMarshallableObjectIsStored() {
        // snippet begins
        Table<Long, Order> orders = store.table("orders", Codecs.LONG, ChronicleCodecs.of(Order::new));
        // snippet ends
        Order order = new Order();
        order.quantity = 3;
        store.put(orders, 1L, order);
        assertThat(store.get(orders, 1L).quantity).isEqualTo(3);
    }
}
