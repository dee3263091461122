package io.gangway.engine;

import static io.gangway.testing.Bytes.KIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.CorruptionException;
import io.gangway.Store;
import io.gangway.TestStores;
import io.gangway.io.Call;
import io.gangway.io.Call.Kind;
import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.testing.Quiet;
import io.gangway.testing.Rows;
import io.gangway.testing.StoreFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Quiet.class)
class RecoveryTest extends StoreFixture {
    private static final int ROWS = 700;

    /** Leaves a crashed store whose log holds about ten times the buffer that it is opened with next. */
    @BeforeEach
    void crashWithALongLog() {
        Rows.of(store, ROWS, KIB).write(1);
        cutPower();
        options.writeBufferBytes(64 * KIB);
    }

    @Test
    void aLogThatOutgrowsTheBufferIsCheckpointedEachTimeThatItHasFilledTwo() {
        try (Store recovered = openWithoutThreads()) {
            assertThat(recovered.stats().checkpoints()).isBetween(4L, 6L);
            Rows.of(recovered, ROWS, KIB).assertVersion(1);
        }
    }

    @Test
    void whatWasRecoveredIsMadeDurableBeforeAnyPageIsWritten() {
        List<String> calls = new ArrayList<>();
        disk.faults().beforeEachCall(call -> {
            if (call.is(Kind.SYNC, ".log") || call.is(Kind.SYNC, "root") || call.is(Kind.WRITE, "pages-")) {
                calls.add(call.path().getFileName().toString().replaceAll("[-.0-9]", ""));
            }
        });

        openWithoutThreads().close();

        assertThat(calls.stream().distinct()).containsExactly("log", "root", "pages");
    }

    @Test
    void aReadOnlyOpeningKeepsItAllInMemoryAndWritesNothing() {
        Object before = disk.contents();
        options.readOnly(true);
        List<Call> syncs = new ArrayList<>();
        disk.faults().skipSyncs(call -> !syncs.add(call));

        try (Store recovered = openWithoutThreads()) {
            Rows.of(recovered, ROWS, KIB).assertVersion(1);
        }

        assertThat(disk.contents()).isEqualTo(before);
        assertThat(syncs)
                .as("the last flush may not have been durable")
                .singleElement()
                .matches(call -> call.is(Kind.SYNC, ".log"));
    }

    @Test
    void aLogThatStartsAfterTheRootIsRefusedWithTheFirstRecordThatItLacks() throws IOException {
        disk.delete(HOME.resolve("log/000000000001.log"));

        assertThatThrownBy(this::openWithoutThreads)
                .isInstanceOf(CorruptionException.class)
                .hasMessageContaining("the segment with record 1 is missing");
    }

    @Test
    void aLogThatEndsBeforeWhatTheTreeHoldsIsRefused() throws IOException {
        disk = new SimulatedDisk();
        Path segment = HOME.resolve("log/000000000001.log");
        SimulatedDisk killed;
        try (Store live = openWithoutThreads()) {
            byte[] empty = disk.contents().get(segment).array();
            live.table("created");
            live.checkpoint();
            killed = disk.afterKill();
            killed.damage(segment).overwrite(0, empty);
        }
        disk = killed;

        assertThatThrownBy(this::openWithoutThreads)
                .isInstanceOf(CorruptionException.class)
                .hasMessageContaining("the log ends before record 1");
    }

    private Store openWithoutThreads() {
        return TestStores.open(HOME, options.build(), new Environment(disk, new SteppedClock(), false));
    }
}
