package io.gangway.transactions;

import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.Transaction;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** Two threads inside one transaction. */
class SharedTransactionTest extends StoreFixture {
    @Test
    void everyCallOfASecondThreadIsRefusedAndChangesNothing() {
        putAll("a");
        Transaction holder = store.begin();
        holder.getForUpdate(table, "locked");
        Transaction tx = writing("first");
        Cursor<String, Long> cursor = tx.scan(table, Range.all());
        Task<Long> inside = Task.call(() -> tx.getForUpdate(table, "locked")).queued();

        List<Runnable> calls = List.of(
                () -> tx.get(table, "a"),
                () -> tx.put(table, "second", 1L),
                () -> tx.deleteRange(table, Range.all()),
                () -> tx.first(table, Range.all()),
                cursor::next,
                tx::commit,
                tx::commitAsync,
                () -> tx.prepare(bytes(1)));
        calls.forEach(call ->
                assertThatIllegalStateException().isThrownBy(call::run).withMessageContaining("Another thread"));

        holder.close();
        inside.join();
        tx.commit();
        assertThat(contents()).containsOnlyKeys("a", "first");
    }

    @Test
    void whenThreadsRaceExactlyTheWritesThatReturnedAreCommitted() {
        Set<String> accepted = ConcurrentHashMap.newKeySet();
        Transaction tx = store.begin();

        Task.inParallel(4, thread -> {
            for (int i = 0; i < 5000; i++) {
                String key = i + "-" + thread;
                try {
                    tx.put(table, key, 1L);
                    accepted.add(key);
                } catch (IllegalStateException refused) {
                    assertThat(refused).hasMessageContaining("Another thread");
                }
            }
        });
        tx.commit();

        assertThat(contents().keySet().equals(accepted)).isTrue();
    }
}
