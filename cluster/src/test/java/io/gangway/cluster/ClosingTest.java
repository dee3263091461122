package io.gangway.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.TestStores;
import io.gangway.engine.Engine;
import io.gangway.io.Concurrently;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClosingTest {
    @TempDir
    Path home;

    @Test
    void aNodeClosesThoughAnEntryFailsWhileRatisWaitsForIt() {
        Nodes nodes = new Nodes(home, 1).start();
        Engine engine = TestStores.engine(nodes.store(0));

        engine.state().lock.lock();
        try {
            nodes.node(0).awaitReady(Duration.ZERO);
            Concurrently.awaitThat(() -> anyThreadIsIn("commitHere"));
            engine.failure().set(new IOException("The disk has failed"));
            Concurrently.awaitThat(() -> anyThreadIsIn("stopAndJoin"));
        } finally {
            engine.state().lock.unlock();
        }

        assertThat(Concurrently.start(nodes::close)).succeedsWithin(Duration.ofSeconds(15));
    }

    private static boolean anyThreadIsIn(String method) {
        return Thread.getAllStackTraces().values().stream()
                .flatMap(Arrays::stream)
                .anyMatch(frame -> frame.getMethodName().equals(method));
    }
}
