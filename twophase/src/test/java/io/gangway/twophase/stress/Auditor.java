package io.gangway.twophase.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Cursor;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Snapshot;
import io.gangway.Store;
import io.gangway.engine.spi.BranchStore;
import io.gangway.io.Threads;
import io.gangway.twophase.stress.Model.State;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Holds what readers, backups and crash images show against the {@link Model}. Thread-safe. */
record Auditor(Model model) {
    /** Reads parts of a snapshot, sometimes after checkpoints have passed it by. */
    void readSnapshot(Tables tables, SplittableRandom random) {
        int atLeast = model.visibleDepth();
        try (Snapshot snapshot = tables.store().snapshot();
                Trace trace = new Trace(tables, snapshot, random)) {
            State state = model.found(snapshot.get(tables.head(), Tables.HEAD_KEY));
            assertThat(state.depth()).as("the depth of a new snapshot").isGreaterThanOrEqualTo(atLeast);
            model.visible(state);
            for (int i = 0; i < 4; i++) {
                Threads.park(random.nextInt(20) == 0 ? random.nextInt(30_000_000) : 0);
                trace.read(random.nextInt(8) == 0 ? Tables.KEYS : 60);
            }
            trace.replayOn(state);
        }
    }

    /** Gets a key without a snapshot. It must be as some commit left it that was the last one during the call. */
    void get(Tables tables, SplittableRandom random) {
        int table = random.nextInt(Tables.COUNT);
        int key = random.nextInt(Tables.KEYS);
        int atLeast = model.visibleDepth();
        int found = Tables.writerOf(table, key, tables.store().get(tables.rows().get(table), key));
        State state = head(tables);
        while (state.depth() > atLeast && state.cells()[Tables.cell(table, key)] != found) {
            state = state.parent();
        }
        assertThat(found).as("key %d of table %d", key, table).isEqualTo(state.cells()[Tables.cell(table, key)]);
    }

    /** Checks all of a store that nobody else uses, before and after it commits what is in doubt. */
    State audit(Store store, int atLeast) {
        Tables tables = Tables.of(store);
        State state = head(tables);
        assertThat(state.depth()).as("the depth of what survived").isGreaterThanOrEqualTo(atLeast);
        assertHolds(tables, state);
        List<PreparedTransaction> inDoubt = new ArrayList<>(store.prepared());
        inDoubt.addAll(((BranchStore) store).preparedBranches());
        assertThat(inDoubt).as("transactions that claim the head").hasSizeLessThan(2);
        for (PreparedTransaction prepared : inDoubt) {
            prepared.commit();
            State next = model.attempted(store.get(tables.head(), Tables.HEAD_KEY));
            assertThat(next.parent().id())
                    .as("what a prepared transaction read")
                    .isEqualTo(state.id());
            assertHolds(tables, next);
        }
        store.verify();
        return state;
    }

    private State head(Tables tables) {
        return model.found(tables.store().get(tables.head(), Tables.HEAD_KEY));
    }

    private static void assertHolds(Tables tables, State state) {
        int[] cells = new int[Tables.CELLS];
        for (int table = 0; table < Tables.COUNT; table++) {
            try (Cursor<Integer, byte[]> cursor =
                    tables.store().scan(tables.rows().get(table), Range.all())) {
                while (cursor.next()) {
                    cells[Tables.cell(table, cursor.key())] = Tables.writerOf(table, cursor.key(), cursor.value());
                }
            }
        }
        assertThat(cells).as("the state after commit %d", state.id()).isEqualTo(state.cells());
    }
}
