package io.gangway.engine;

import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codecs;
import io.gangway.CorruptionException;
import io.gangway.Durability;
import io.gangway.Store;
import io.gangway.TestStores;
import io.gangway.engine.batch.Batch;
import io.gangway.engine.commit.Committer;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.page.Identity;
import io.gangway.engine.record.HiddenKeys;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.view.Scan;
import io.gangway.engine.view.Views;
import io.gangway.io.Environment;
import io.gangway.io.SteppedClock;
import io.gangway.testing.Bytes;
import io.gangway.testing.Quiet;
import io.gangway.testing.RunsFixture;
import io.gangway.testing.StoredRoots;
import io.gangway.wal.core.RecordReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What format version 2 stores beside the keys and their values. */
@ExtendWith(Quiet.class)
class FormatTest extends RunsFixture {
    private static final Path OTHER = Path.of("/other").toAbsolutePath();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anotherStoresLogIsRefusedAndNothingChanges(boolean readOnly) throws IOException {
        try (Store other = openAt(OTHER)) {
            IntStream.range(0, 10).forEach(key -> other.put(rowsOf(other), key, bytes(1)));
            store.checkpoint();
            cutPower();
        }
        disk.rename(OTHER.resolve("log/000000000001.log"), HOME.resolve("log/000000000001.log"));
        Map<Path, ByteBuffer> before = disk.contents();
        options.readOnly(readOnly);

        assertThatThrownBy(this::open)
                .isInstanceOf(CorruptionException.class)
                .hasMessageContaining("belongs to another store");
        assertThat(disk.contents()).isEqualTo(before);
    }

    @Test
    void aBackupKnowsItsStoreItsPositionAndItsTime() {
        clock.advance(Duration.ofHours(1));
        put("key", 1);
        long position = TestStores.engine(store).state().marks().applied();
        long time = timeOfLastCommit();
        clock.advance(Duration.ofHours(1));

        store.backup(OTHER);

        Identity own = identityAt(HOME);
        Identity copy = identityAt(OTHER);
        assertThat(copy.store()).isEqualTo(own.store());
        assertThat(copy.logSalt()).isNotEqualTo(own.logSalt());
        assertThat(copy.origin()).isEqualTo(new Identity.Origin(own.logSalt(), position, time));
    }

    private Identity identityAt(Path directory) {
        return StoredRoots.in(disk, directory).orElseThrow().copies().get(0).identity();
    }

    @ParameterizedTest(name = "checkpointed: {0}")
    @ValueSource(booleans = {false, true})
    void aCommitsTimeIsTheClocksAndNeverDecreases(boolean checkpointed) {
        clock.advance(Duration.ofHours(2));
        put("key", 1);
        long first = timeOfLastCommit();
        assertThat(Instant.EPOCH.plus(first, ChronoUnit.MICROS)).isEqualTo(clock.now());
        if (checkpointed) {
            store.checkpoint();
        }
        cutPower();

        try (Store early = TestStores.open(HOME, options.build(), new Environment(disk, new SteppedClock(), false))) {
            store = early;
            early.put(rowsOf(early), 1, bytes(1));

            assertThat(timeOfLastCommit()).isEqualTo(first);
        }
    }

    private long timeOfLastCommit() {
        Engine engine = TestStores.engine(store);
        try (RecordReader records = engine.log().read(engine.state().marks().applied())) {
            assertThat(records.next()).isTrue();
            return StoreRecord.decode(records.bytes()).timeMicros();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void deadlinesAndSequencesAreCarriedFromTheLogToTheTreeAndIntoCopies() {
        spill();
        ByteBuffer batch = Batch.allocate(1 << 20);
        for (int key = 0; key < KEYS; key += 50) {
            Batch.put(batch, stored(key), new byte[key % 100 == 0 ? 100 : 5000], Long.MAX_VALUE - 1 - key);
        }
        Committer committer = TestStores.engine(store).committer();
        committer.commit(StoreRecord.decode(Arrays.copyOf(batch.array(), batch.position())), Durability.SYNC);
        committer.commit(StoreRecord.reserveSequence("ids", 77), Durability.SYNC);

        for (Runnable step :
                List.<Runnable>of(this::crash, () -> store.checkpoint(), this::drain, () -> store.compact())) {
            assertCarried(store);
            step.run();
        }
        store.backup(OTHER);
        try (Store copy = openAt(OTHER)) {
            assertCarried(copy);
        }
    }

    private static void assertCarried(Store store) {
        Views views = TestStores.engine(store).state().views();
        for (int key = 0; key < KEYS; key += 50) {
            try (Scan scan = views.scan(KeyRange.ofKey(stored(key)), Direction.FORWARD)) {
                assertThat(scan.next()).isTrue();
                assertThat(scan.deadline()).isEqualTo(Long.MAX_VALUE - 1 - key);
                assertThat(scan.value()).hasSize(key % 100 == 0 ? 100 : 5000);
            }
        }
        assertThat(views.get(Keys.of(HiddenKeys.SEQUENCES, Bytes.utf8("ids"))))
                .containsExactly(77, 0, 0, 0, 0, 0, 0, 0);
        store.verify();
    }

    private static byte[] stored(int key) {
        return Keys.of(Keys.FIRST_USER_TABLE + 1, Codecs.INT.encode(key));
    }
}
