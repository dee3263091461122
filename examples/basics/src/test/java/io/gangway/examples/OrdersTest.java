package io.gangway.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Store;
import io.gangway.examples.Orders.Order;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class OrdersTest {
    private static final Order ROPE = new Order("c1", "rope", 1);

    private final Store store = Store.openTemporary();
    private final Orders shop = new Orders(store);

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void theIndexFindsOneCustomersItemsNewestFirst() {
        shop.place("a", ROPE);
        shop.place("b", new Order("c10", "anchor", 2));
        shop.place("c", new Order("c1", "oar", 3));

        assertThat(shop.latest("c1", 5)).containsExactly("oar", "rope");
    }

    @Test
    void aRepeatedRequestPlacesOneOrder() {
        assertThat(shop.place("a", ROPE)).isEqualTo(shop.place("a", ROPE));
        assertThat(shop.latest("c1", 5)).hasSize(1);
    }

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void waitingConsumersShipEachOrderOnce() {
        ExecutorService consumers = Executors.newFixedThreadPool(4);
        List<CompletableFuture<Long>> shipments = Stream.generate(
                        () -> CompletableFuture.supplyAsync(shop::shipNext, consumers))
                .limit(100)
                .toList();
        consumers.shutdown();

        List<Long> numbers = IntStream.range(0, 100)
                .mapToObj(request -> shop.place("r" + request, ROPE))
                .toList();

        assertThat(shipments.stream().map(CompletableFuture::join)).containsExactlyInAnyOrderElementsOf(numbers);
    }
}
