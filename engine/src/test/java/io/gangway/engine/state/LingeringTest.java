package io.gangway.engine.state;

import static io.gangway.testing.Bytes.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.testing.StoreFixture;
import org.junit.jupiter.api.Test;

class LingeringTest extends StoreFixture {
    @Test
    void aMergedCommitIsCountedUntilItsCommitterHasLetGo() {
        StoreState state = TestStores.engine(store).state();
        Table<byte[], byte[]> large = store.table("large");

        Lingering.Hold committer = state.lingering().hold(state.marks().applied() + 1, MIB, 0);
        assertThat(state.otherBytes()).isZero();

        store.update(tx -> tx.put(large, new byte[1], new byte[2 * MIB]));
        store.checkpoint();

        assertThat(state.otherBytes()).isEqualTo(MIB);
        committer.close();
        assertThat(state.otherBytes()).isZero();
    }
}
