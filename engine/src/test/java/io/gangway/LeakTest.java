package io.gangway;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.io.Concurrently;
import io.gangway.testing.Logged;
import io.gangway.testing.StoreFixture;
import java.util.logging.Level;
import org.junit.jupiter.api.Test;

/** Cursors, snapshots and transactions that nobody closes. */
class LeakTest extends StoreFixture {
    @Test
    void allAreReclaimedOnceUnreachableWithOneWarning() {
        putAll("a", "b");
        try (Logged logged = new Logged()) {
            for (int i = 0; i < 100; i++) {
                assertThat(store.scan(table, Range.all()).stream().limit(1).toList())
                        .hasSize(1);
                store.snapshot().scan(table, Range.all()).next();
                writing("c").scan(table, Range.all()).next();
            }

            awaitPins(0);

            assertThat(logged.lines(Level.WARNING, "never closed")).hasSize(1);
        }
    }

    @Test
    void aCursorKeepsItsSnapshotOrTransaction() {
        putAll("a", "b");
        Cursor<String, Long> ofSnapshot = store.snapshot().scan(table, Range.all());
        Cursor<String, Long> ofTransaction = writing("c").scan(table, Range.all());
        store.snapshot();

        awaitPins(2);

        assertThat(keys(ofSnapshot)).containsExactly("a", "b");
        assertThat(keys(ofTransaction)).containsExactly("a", "b", "c");
    }

    @Test
    void whatWasClosedOrReadToItsEndIsNoLeak() {
        putAll("a");
        try (Logged logged = new Logged()) {
            assertThat(store.scan(table, Range.all()).stream().toList()).hasSize(1);
            store.snapshot().close();
            store.update(tx -> tx.scan(table, Range.all()).next());
            writing("b").prepare(new byte[1]);
            writing("b").commitAsync();

            System.gc();
            store.checkpoint();

            assertThat(logged.lines(Level.WARNING, "never closed")).isEmpty();
        }
    }

    private void awaitPins(int count) {
        Concurrently.awaitThat(() -> {
            System.gc();
            store.checkpoint();
            return TestStores.engine(store).state().views().pins().size() <= count;
        });
    }
}
