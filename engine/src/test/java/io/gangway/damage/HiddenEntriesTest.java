package io.gangway.damage;

import static io.gangway.testing.Bytes.MIB;
import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.CorruptionException;
import io.gangway.Durability;
import io.gangway.Range;
import io.gangway.TestStores;
import io.gangway.checkpoint.policy.Cause;
import io.gangway.engine.Engine;
import io.gangway.engine.StoreDirectory;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.Keys;
import io.gangway.engine.merge.RootPublisher;
import io.gangway.engine.page.Identity;
import io.gangway.engine.record.HiddenKeys;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.record.TableEntry;
import io.gangway.engine.state.Catalog;
import io.gangway.io.SimulatedDisk;
import io.gangway.testing.Batches;
import io.gangway.testing.Quiet;
import io.gangway.testing.StoreFixture;
import io.gangway.wal.core.Log;
import io.gangway.wal.core.Payload;
import io.gangway.wal.core.Reservation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Entries of the catalog that pass their checksums and break its rules, in the log and in the tree. */
@ExtendWith(Quiet.class)
class HiddenEntriesTest extends StoreFixture {
    private static final Path COPY = Path.of("/copy").toAbsolutePath();
    private static final int ACCOUNTS_ID = Keys.FIRST_USER_TABLE;
    private static final byte[] UNKNOWN_KEY = Keys.of(HiddenKeys.CATALOG, bytes(2));

    @Test
    void anUnknownEntryInTheLogIsRefusedAndNothingIsChanged() throws IOException {
        Log log = TestStores.engine(store).log();
        log.sync(log.tryAppend(
                Payload.of(new Batches().put(UNKNOWN_KEY, bytes(16, 0, 0, 0)).build()), Reservation.NONE));
        SimulatedDisk image = disk.afterKill();
        disk.faults().failEach(call -> true);
        close();
        disk = image;
        Object before = disk.contents();

        assertRefused(HOME, "record 2 has the unknown hidden key 0x0000000002");

        assertThat(disk.contents()).isEqualTo(before);
    }

    @Test
    void anUnknownEntryInTheTreeIsRefused() throws IOException {
        Engine engine = TestStores.engine(store);
        Iterator<Changes.Change> entries = List.of(new Changes.Change(UNKNOWN_KEY, null, ByteBuffer.allocate(4)))
                .iterator();
        StoreDirectory.backUp(
                engine.settings(),
                COPY,
                0,
                (target, root, salt) -> RootPublisher.publishFirst(
                        target,
                        root,
                        MIB,
                        Identity.draw(salt),
                        HistoryPoint.START,
                        () -> entries.hasNext() ? entries.next() : null,
                        engine.checkpointer().newPacer(Cause.BACKUP)));

        assertRefused(COPY, "unknown hidden key");
    }

    @ParameterizedTest
    @CsvSource({
        "16, 17, the same id",
        "-2147483632, 17, the same id",
        "17, 17, not below the next",
        "20, 18, not below the next"
    })
    void aTableWithAnIdThatIsTakenOrNotYetGivenOutIsRefused(int id, int nextId, String cause) {
        commit(StoreRecord.createTable(new TableEntry("intruder", id, 0, 0), nextId));
        store.backup(COPY);
        cutPower();

        assertRefused(HOME, cause);
        assertRefused(COPY, cause);
    }

    @Test
    void aStoreThatRelease010SalvagedWithTooLowANextIdOpensAndDoesNotReuseIt() {
        commit(StoreRecord.createTable(TableEntry.madeUp(ACCOUNTS_ID + 1, Set.of()), ACCOUNTS_ID + 1));
        store.put(store.table("salvaged-17"), bytes(1), bytes(1));
        reopen();
        store.verify();

        assertThat(store.first(store.table("new"), Range.all())).isNull();
        assertThat(store.get(store.table("salvaged-17"), bytes(1))).containsExactly(1);
    }

    @Test
    void aStoreInWhichThatHasLedToASharedIdOpensAndVerifyNamesBothTables() {
        put("a", 1);
        commit(StoreRecord.createTable(TableEntry.madeUp(ACCOUNTS_ID, Set.of()), ACCOUNTS_ID + 1));
        reopen();

        assertThat(get("a")).isEqualTo(1);
        assertThatThrownBy(store::verify)
                .isInstanceOf(CorruptionException.class)
                .hasMessageContainingAll(TABLE, "salvaged-16");
    }

    @Test
    void anIdThatWasHandedOutBeforeIsRefusedBeforeItIsLogged() {
        store.table("dropped");
        store.dropTable("dropped");
        Catalog catalog = TestStores.engine(store).state().catalog();

        catalog.checkUnused(new TableEntry("new", ACCOUNTS_ID + 2, 0, 0));
        assertThatIllegalStateException()
                .isThrownBy(() -> catalog.checkUnused(new TableEntry("new", ACCOUNTS_ID + 1, 0, 0)));
    }

    private void commit(StoreRecord record) {
        TestStores.engine(store).committer().commit(record, Durability.SYNC);
    }

    private void assertRefused(Path directory, String cause) {
        assertThatThrownBy(() -> openAt(directory))
                .isInstanceOf(CorruptionException.class)
                .hasMessageContaining(cause);
    }
}
