package io.gangway.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Store;
import io.gangway.examples.Orders.Order;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OrdersTest {
    @TempDir
    Path directory;

    @Test
    void theIndexFindsOneCustomersOrdersNewestFirst() {
        try (Store store = Store.open(directory)) {
            Orders shop = new Orders(store);
            List<Order> placed =
                    List.of(new Order("c1", "rope", 1), new Order("c10", "rope", 2), new Order("c1", "oar", 3));
            placed.forEach(shop::place);
            assertThat(shop.latest("c1", 5)).containsExactly(placed.get(2), placed.get(0));
        }
    }

    @Test
    void competingConsumersShipEachOrderOnce() throws Exception {
        try (Store store = Store.open(directory)) {
            Orders shop = new Orders(store);
            List<Long> numbers = Stream.generate(() -> shop.place(new Order("c1", "rope", 1)))
                    .limit(100)
                    .toList();
            assertThat(shop.shipAll(4).stream().flatMap(List::stream)).containsExactlyInAnyOrderElementsOf(numbers);
        }
    }
}
