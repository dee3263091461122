package io.gangway.engine.expiry;

import static io.gangway.testing.Bytes.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.DiskFullException;
import io.gangway.TestStores;
import io.gangway.testing.Quiet;
import io.gangway.testing.RunsFixture;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Passes of the remover that fail half-way. */
@ExtendWith(Quiet.class)
class RemoverTest extends RunsFixture {
    private static final Duration LIFETIME = Duration.ofSeconds(1);

    /** A removal takes 1,000 keys. The first ends within a leaf, all of whose keys up to there were renewed. */
    @Test
    void theRestOfALeafIsFoundAgainAfterARemovalHasFailed() {
        store.update(tx -> IntStream.range(0, KEYS).forEach(key -> tx.put(rows, key, noise(key, 100), LIFETIME)));
        store.checkpoint();
        store.update(tx -> IntStream.range(950, 1000).forEach(key -> tx.put(rows, key, noise(key, 100))));
        disk.leaveFree(0);
        assertThatThrownBy(() -> IntStream.range(0, 100_000).forEach(i -> put("filler", i)))
                .isInstanceOf(DiskFullException.class);
        clock.advance(LIFETIME);
        TestStores.step(store);
        assertThat(monitor().expiredKeys()).isZero();

        disk.unlimitSpace();
        TestStores.step(store);

        assertThat(monitor().expiredKeys()).isEqualTo(KEYS - 50);
    }
}
