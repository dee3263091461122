package io.gangway.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.TestStores;
import io.gangway.engine.Engine;
import io.gangway.io.Concurrently;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.server.RaftServer;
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

    @Test
    void aNodeClosesThoughItsLogHasFailedWithEntriesLeftToApply() throws Exception {
        Nodes nodes = new Nodes(home, 1).start();
        Engine engine = TestStores.engine(nodes.store(0));
        RaftServer.Division ratis = (RaftServer.Division) field(field(nodes.node(0), "group"), "division");
        CompletableFuture<Void> closed;

        engine.state().lock.lock();
        try {
            nodes.node(0).awaitReady(Duration.ZERO);
            // The batch is not applied, so it is sent again.
            Concurrently.awaitThat(() -> nodes.node(0).status().getLag() > 1);
            ratis.getRaftLog().close();
            ratis.getStateMachine().event().notifyLogFailed(new IOException("The disk is full"), null);
            closed = Concurrently.start(nodes::close);
            Concurrently.awaitThat(() -> anyThreadIsIn("stopAndJoin") || anyThreadIsIn("awaitSafeToClose"));
        } finally {
            engine.state().lock.unlock();
        }

        assertThat(closed).succeedsWithin(Duration.ofSeconds(15));
    }

    private static Object field(Object owner, String name) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }

    private static boolean anyThreadIsIn(String method) {
        return Thread.getAllStackTraces().values().stream()
                .flatMap(Arrays::stream)
                .anyMatch(frame -> frame.getMethodName().equals(method));
    }
}
