package io.gangway.engine.replica;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.gangway.Transaction;
import org.junit.jupiter.api.Test;

class OutboxTest extends Pair {
    @Test
    void aLackOfMemoryWhileABatchIsFormedOnlyDelaysItsCommits() {
        Transaction transaction = a.begin();
        transaction.getForUpdate(onA, "rope");
        transaction.put(onA, "rope", 1L);
        network.run(100);
        one.beforeSending = () -> {
            one.beforeSending = () -> {};
            throw new OutOfMemoryError("no room for the batch");
        };

        assertThatCode(transaction::commit).doesNotThrowAnyException();

        a.put(onA, "rope", a.get(onA, "rope") + 1);
        assertThat(b.get(onB, "rope")).isEqualTo(2);
    }
}
