package io.gangway.engine.record;

import static io.gangway.io.Disk.BLOCK_BYTES;
import static io.gangway.testing.Batches.key;
import static io.gangway.testing.Batches.range;
import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.MalformedException;
import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.testing.Batches;
import io.gangway.wal.core.Log;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class StoreRecordTest {
    private static final PreparedId ID = new PreparedId(PreparedId.Space.XA, bytes(9));
    private static final Instant NOW = Instant.ofEpochSecond(3, 4);

    @Test
    void aTablesRecordsHaveTheBytesOfFormatVersion2() {
        TableEntry table = new TableEntry("t", 17 | Keys.UNLOGGED, 1, 2);

        assertThat(HexFormat.of().formatHex(StoreRecord.createTable(table, 18).logged()))
                .isEqualTo("0106000a000000" + "000000000174" + "11000080010200000000" + "01050004000000" + "0000000000"
                        + "12000000");
        assertThat(HexFormat.of().formatHex(StoreRecord.dropTable(table).logged()))
                .isEqualTo("0304000400" + "80000011" + "80000012" + "020600" + "000000000174");
    }

    @Test
    void aTablesEntryOfFormatVersion1IsRead() {
        StoreRecord record = StoreRecord.decode(put(HiddenKeys.ofTable("t"), bytes(17, 0, 0, 0, 1, 2)));

        assertThat(record.hiddenChanges())
                .containsExactly(new HiddenChange.TableCreated(new TableEntry("t", 17, 1, 2)));
        assertThat(record.timeMicros()).isEqualTo(StoreRecord.NO_TIME);
    }

    @Test
    void aPreparedTransactionIsDecodedAsItWasEncoded() {
        byte[] writes =
                new Batches().clear(range("m", "n")).put(key("a"), bytes(1)).build();
        PreparedState state = stateOf(prepare(writes));
        List<KeyRange> written = new ArrayList<>();
        List<KeyRange> read = new ArrayList<>();
        state.forEachWrite(written::add);
        state.reads().forEach(read::add);

        assertThat(List.of(state.id(), state.preparedAt())).containsExactly(ID, NOW);
        assertThat(state.globalId()).containsExactly(5);
        assertThat(written).extracting(KeyRange::lower).containsExactly(key("m"), key("a"), key("locked"));
        assertThat(read).extracting(KeyRange::upper).containsExactly(Keys.successor(key("read")), key("y"));
        assertThat(state.outcome(true, null, Long.MAX_VALUE).logged()).startsWith(writes);
        assertThat(state.outcome(false, null, 0).logged())
                .isEqualTo(new Batches().delete(HiddenKeys.ofPrepared(ID)).build());
    }

    @Test
    void theReservedSpaceHoldsTheLargestOutcomeAtEverySizeOfWrites() {
        for (int size = 0; size < 2 * BLOCK_BYTES; size++) {
            PreparedState state =
                    stateOf(prepare(new Batches().put(key("a"), new byte[size]).build()));
            StoreRecord outcome = state.outcome(true, new byte[PreparedState.MAX_HEURISTIC_BYTES], BLOCK_BYTES);

            assertThat(state.reservedLogBytes()).isGreaterThanOrEqualTo(Log.reservationFor(outcome.loggedBytes()));
            assertThat(outcome.isOutcome()).isTrue();
        }
    }

    static Stream<Arguments> malformed() {
        byte[] nextId = HiddenKeys.ofNextTableId();
        byte[] table = HiddenKeys.ofTable("t");
        byte[] prepared = HiddenKeys.ofPrepared(ID);
        Batch whole = new Batch(prepare(bytes()).logged());
        whole.next();
        byte[] state = whole.value();
        return Stream.of(
                arguments("unknown hidden key", put(Keys.of(0, bytes(2)), bytes(99, 0, 0, 0))),
                arguments("unknown hidden key", put(Keys.of(0, bytes(0, 0)), bytes(99, 0, 0, 0))),
                arguments("unknown hidden key", put(Keys.of(0, bytes()), bytes())),
                arguments("unknown hidden key", put(Keys.of(0, bytes(1, 0xFF)), bytes(16, 0, 0, 0, 0, 0))),
                arguments("unknown hidden key", put(HiddenKeys.ofTable("t".repeat(256)), bytes(16, 0, 0, 0, 0, 0))),
                arguments("unknown hidden key", put(Keys.of(1, bytes(2, 9)), state)),
                arguments("unknown hidden key", put(Keys.of(1, bytes(1)), state)),
                arguments("unknown hidden key", put(Keys.of(5, bytes(1)), bytes())),
                arguments(
                        "unknown hidden key",
                        new Batches().delete(Keys.of(15, bytes(1))).build()),
                arguments(
                        "range of hidden keys",
                        new Batches().clear(KeyRange.ofTable(2)).build()),
                arguments("next table id", new Batches().delete(nextId).build()),
                arguments("next table id", put(nextId, bytes(15, 0, 0, 0))),
                arguments("next table id", put(nextId, bytes(16, 0, 0, 0, 0))),
                arguments("entry for table", put(table, bytes(15, 0, 0, 0, 0, 0))),
                arguments("entry for table", put(table, bytes(0xFF, 0xFF, 0xFF, 0xFF, 0, 0))),
                arguments("entry for table", put(table, bytes(16, 0, 0, 0, 0, 0, 0))),
                arguments("need a newer Gangway", put(table, bytes(16, 0, 0, 0, 0, 0, 1, 0, 0, 0))),
                arguments("malformed prepared", put(prepared, Arrays.copyOf(state, state.length - 1))),
                arguments("malformed prepared", put(prepared, Arrays.copyOf(state, state.length + 1))),
                arguments("not a list of writes", bytes(6, 4, 0, 0, 0, 0, 16)),
                arguments("not a list of writes", put(bytes(0, 0, 1), bytes(1, 2, 3))),
                arguments("not a list of writes", Arrays.copyOf(put(key("a"), bytes(1)), 12)));
    }

    @ParameterizedTest(name = "{index}: {0}")
    @MethodSource("malformed")
    void whatIsNotKnownIsRefused(String cause, byte[] record) {
        assertThatThrownBy(() -> StoreRecord.decode(record))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void neitherAPreparedNorAnUnloggedWriteCanReachWhereItDoesNotBelong() {
        assertThatThrownBy(() -> prepare(StoreRecord.dropName("t").logged())).hasMessageContaining("uses a hidden key");
        assertThatThrownBy(() -> StoreRecord.decode(bytes(), put(key("a"), bytes())))
                .hasMessageContaining("out of the log");
    }

    private static byte[] put(byte[] key, byte[] value) {
        return new Batches().put(key, value).build();
    }

    private static PreparedState stateOf(StoreRecord record) {
        return ((HiddenChange.Prepared) record.hiddenChanges().get(0)).transaction();
    }

    private static StoreRecord prepare(byte[] batch) {
        PackedBatch writes = PackedBatch.indexOf(ByteBuffer.wrap(batch));
        Footprint reads = new Footprint.Listed(List.of(key("read")), List.of(range("x", "y")));
        return PreparedState.prepare(ID, NOW, bytes(5), writes, Footprint.ofKeys(List.of(key("locked"))), reads);
    }
}
