package io.gangway.transactions;

import static io.gangway.testing.Bytes.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gangway.PreparedTransaction;
import io.gangway.Store;
import io.gangway.StoreFailedException;
import io.gangway.TestStores;
import io.gangway.engine.buffer.WriteBuffer;
import io.gangway.io.Call;
import io.gangway.testing.StoreFixture;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Prepared transactions stay out of the write buffer, and are nevertheless in every checkpoint and backup. */
class PostponedEntriesTest extends StoreFixture {
    private static final Path COPY = Path.of("/copy").toAbsolutePath();

    @Test
    void twoPhasesPutNoMoreKeysInTheBufferThanOne() {
        store.checkpoint();
        for (int i = 0; i < 200; i++) {
            PreparedTransaction prepared = writing("key" + i % 10).prepare(utf8("id" + i));
            if (i % 7 == 0) {
                prepared.rollback();
            } else {
                prepared.commit();
            }
        }
        assertThat(activeBuffer().keyCount()).isEqualTo(10);
    }

    @Test
    void thoseBeyondTheLimitGoIntoTheBufferAndAllSurviveACheckpoint() {
        store.checkpoint();
        for (int i = 0; i < 1000; i++) {
            writing("key" + i).prepare(utf8("id" + i));
        }
        assertThat(activeBuffer().keyCount()).isBetween(1, 999);
        store.checkpoint();
        crash();
        assertThat(store.prepared()).hasSize(1000);
    }

    @Test
    void anOutcomeDeletesTheEntryThatACheckpointWrote() {
        PreparedTransaction prepared = writing("a").prepare(utf8("id"));
        store.checkpoint();
        prepared.commit();
        writing("b").prepare(utf8("id")).rollback();
        reopen();
        assertThat(store.prepared()).isEmpty();
        assertThat(contents()).containsOnlyKeys("a");
    }

    @Test
    void aBackupHasEachOnce() {
        writing("a").prepare(utf8("in the tree"));
        store.checkpoint();
        writing("b").prepare(utf8("in memory"));
        writing("c").prepare(utf8("decided")).commit();
        store.backup(COPY);
        assertThat(preparedInCopy()).containsExactly("in memory", "in the tree");
    }

    @Test
    void theBackupOfAStoppedStoreHasOneWhoseOutcomeNeverBecameDurable() {
        PreparedTransaction prepared = writing("a").prepare(utf8("id"));
        disk.faults().failOnce(call -> call.is(Call.Kind.SYNC, ".log"));
        assertThatThrownBy(prepared::commit).isInstanceOf(StoreFailedException.class);
        store.backup(COPY);
        assertThat(preparedInCopy()).containsExactly("id");
        catchThrowable(store::close);
    }

    private List<String> preparedInCopy() {
        try (Store copy = openAt(COPY)) {
            copy.verify();
            return copy.prepared().stream()
                    .map(each -> new String(each.id(), StandardCharsets.UTF_8))
                    .toList();
        }
    }

    private WriteBuffer activeBuffer() {
        return (WriteBuffer)
                TestStores.engine(store).state().views().current().layers().get(0);
    }
}
