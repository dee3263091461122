package io.gangway.engine.replica;

import static io.gangway.testing.Bytes.bytes;
import static io.gangway.testing.Bytes.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.gangway.CorruptionException;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.damage.Fuzzing;
import io.gangway.engine.common.Sizes;
import io.gangway.engine.page.Pointer;
import io.gangway.testing.Quiet;
import io.gangway.testing.SmallSizes;
import io.gangway.testing.StoreFixture;
import io.gangway.wal.core.Payload;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * The readers of what members send each other, given forged entries and copies. An entry that a leader accepts must not
 * stop the members that apply it, and a copy that is refused must leave the store as it was.
 */
@ExtendWith(Quiet.class)
class EntryReadersTest {
    private static final List<byte[]> LOG;
    private static final byte[] EXPORT;

    static {
        Network network = new Network(1);
        Seat seat = network.add(Pair.options(), Sizes.DEFAULT);
        seat.replica.nudge(true);
        work(seat.store());
        LOG = new ArrayList<>(network.log);
        try (InputStream export = seat.replica.export()) {
            EXPORT = export.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        seat.replica.close();
        UUID other = new UUID(7, 7);
        List<ByteBuffer> requests = new ArrayList<>(List.of(new Request.TakeTurn(Set.of(16, 17)).encode()));
        LOG.forEach(entry -> requests.addAll(Entry.decode(entry).requests()));
        requests.add(new Request.EndTurn(other).encode());
        LOG.add(entryOf(requests));
    }

    private static void work(Store store) {
        Table<byte[], byte[]> table = store.table("table");
        store.put(table, bytes(1), noise(1, 40), Duration.ofDays(1));
        store.put(store.table("dropped"), bytes(1), bytes(2));
        store.sequence("ids").next();
        store.update(tx -> {
            tx.get(table, bytes(1));
            tx.first(table, Range.prefix(bytes(2)));
            tx.put(table, bytes(2), bytes(3));
            tx.delete(table, bytes(3));
            tx.deleteRange(table, Range.prefix(bytes(4)));
        });
        prepare(store, table, 1).commit();
        prepare(store, table, 2);
        store.dropTable("dropped");
    }

    private static PreparedTransaction prepare(Store store, Table<byte[], byte[]> table, int id) {
        Transaction tx = store.begin();
        tx.get(table, bytes(5, id));
        tx.put(table, bytes(6, id), bytes(4));
        tx.deleteRange(table, Range.prefix(bytes(7, id)));
        return tx.prepare(bytes(id));
    }

    private static byte[] entryOf(List<ByteBuffer> requests) {
        return new Entry(new UUID(7, 7), 1, 1, 1, new Agreement.Point(0, 0), requests).encode();
    }

    /** Edits the entries of a log, and the stream of a copy, as {@link Fuzzing#edit} does. */
    @Tag("fuzz")
    @FuzzTest(maxDuration = Fuzzing.DURATION)
    void entries(byte[] edits) throws IOException {
        Fuzzing.inLittleMemory(edits, input -> {
            applyForged(input);
            receiveForged(input);
        });
    }

    @Test
    @Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void randomEditsAreSurvivedOrReported() {
        Fuzzing.seeded(25, this::entries);
    }

    @Test
    void whatIsNotEditedIsAccepted() {
        assertThat(applyForged(bytes())).isEqualTo(LOG.size());
        assertThat(receiveForged(bytes())).isTrue();
    }

    @Test
    void aLeaderRefusesRequestsThatWouldStopEveryMember() {
        List<ByteBuffer> requests = List.of(
                ByteBuffer.wrap(bytes(99)),
                ByteBuffer.wrap(bytes()),
                ByteBuffer.wrap(bytes(Request.RESOLVE, 0, 1)),
                Request.Write.encode(false, 0, bytes(0, 0, 0, 0, 0), Payload.of(bytes())),
                Request.Write.encode(false, 0, bytes(), Payload.of(bytes(9))),
                new Request.Piece(0, 1, ByteBuffer.wrap(bytes(99))).encode());
        for (ByteBuffer request : requests) {
            assertThatThrownBy(() -> Replica.check(entryOf(List.of(request)))).isInstanceOf(StoreException.class);
        }
    }

    @Test
    void aValuesLengthAloneJustifiesNoAllocation() throws IOException {
        int topByteOfFirstLength = 43;
        Fuzzing.inLittleMemory(
                bytes(0, 0, topByteOfFirstLength, 0x20),
                edits -> assertThat(receiveForged(edits)).isFalse());
    }

    /** Applies the entries that a leader would accept, and returns how many those are. */
    private static int applyForged(byte[] edits) {
        List<byte[]> log = LOG.stream().map(byte[]::clone).toList();
        Fuzzing.edit(log, edits);
        Seat seat = newSeat();
        int accepted = 0;
        try {
            for (byte[] entry : log) {
                if (isAccepted(entry)) {
                    seat.replica.apply(1, accepted++, entry);
                }
            }
            seat.restart();
            seat.store().verify();
        } catch (CorruptionException e) {
            // Forged ids can make two tables one, which only the whole catalog shows.
            assertThat(e).hasMessageContaining("table");
        } catch (StoreException e) {
            if (!e.getMessage().startsWith("Two other nodes")) {
                throw e;
            }
        } finally {
            seat.replica.close();
        }
        return accepted;
    }

    private static boolean isAccepted(byte[] entry) {
        try {
            Replica.check(entry);
            return true;
        } catch (StoreException e) {
            return false;
        }
    }

    /** Says whether a member takes a copy whose checksum is valid. */
    private static boolean receiveForged(byte[] edits) {
        byte[] export = EXPORT.clone();
        Fuzzing.edit(List.of(export), edits);
        int end = export.length - Integer.BYTES;
        ByteBuffer.wrap(export).putInt(end, Pointer.checksumOf(ByteBuffer.wrap(export, 0, end)));
        Seat seat = newSeat();
        try {
            seat.replica.replace(new ByteArrayInputStream(export));
            seat.describe();
            return true;
        } catch (IOException | StoreException e) {
            assertThat(seat.replica.failure()).isNull();
            assertThat(seat.replica.storedPosition()).isEqualTo(Position.NONE);
            return false;
        } finally {
            seat.replica.close();
        }
    }

    private static Seat newSeat() {
        return new Network(2).add(StoreFixture.smallest(), SmallSizes.SPILLING);
    }
}
