package io.gangway.engine.replica;

import io.gangway.Codecs;
import io.gangway.Options;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.engine.common.Sizes;
import io.gangway.testing.SmallSizes;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Two members behind a smooth {@link Network}, and a table that both know. */
abstract class Pair {
    final Network network = new Network(1);
    final Seat one = network.add(options(), SmallSizes.SMALLEST);
    final Seat two = network.add(options(), Sizes.DEFAULT);

    Store a;
    Store b;
    Table<String, Long> onA;
    Table<String, Long> onB;

    static Options.Builder options() {
        return Options.builder().cacheBytes(1 << 20).lockTimeout(Duration.ofSeconds(5));
    }

    @BeforeEach
    void startTheCluster() {
        one.replica.nudge(true);
        a = one.store();
        b = two.store();
        onA = tableOf(a);
        onB = tableOf(b);
    }

    static Table<String, Long> tableOf(Store store) {
        return store.table("accounts", Codecs.STRING, Codecs.LONG);
    }

    @AfterEach
    void closeAll() {
        network.seats.forEach(seat -> seat.replica.close());
    }
}
