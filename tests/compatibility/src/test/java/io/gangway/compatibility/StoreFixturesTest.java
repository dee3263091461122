package io.gangway.compatibility;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.gangway.Codec;
import io.gangway.Codecs;
import io.gangway.ConflictException;
import io.gangway.Cursor;
import io.gangway.Options;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.twophase.InDoubtBranch;
import io.gangway.twophase.InDoubtBranch.State;
import io.gangway.twophase.ResourceManager;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** What every stored store must hold. Do not edit an expectation to make a test pass: users have such files. */
@ParameterizedClass
@MethodSource("io.gangway.compatibility.Fixture#stores")
class StoreFixturesTest {
    private final Options.Builder options = Options.builder().lockTimeout(Duration.ofMillis(1));

    @Parameter
    Fixture fixture;

    @TempDir
    Path directory;

    private Store store;

    @BeforeEach
    void unpack() throws IOException {
        fixture.unpackTo(directory);
    }

    @AfterEach
    void close() {
        if (store != null) {
            store.close();
        }
    }

    @Test
    void itHasABranchPageAndOnlyACrashLeftTheLatePhaseOutOfTheTree() throws IOException {
        ByteBuffer root = Fixture.read(directory.resolve("root"));
        Path pages = directory.resolve("pages-000000");
        int manifest = 4096 * root.getInt(32);
        boolean crashed = fixture.kind().isCrashed();

        assertThat(root.getInt(8)).isEqualTo(fixture.version());
        assertThat(root.getInt(28)).as("closed cleanly").isEqualTo(crashed ? 0 : 1);
        assertThat(Fixture.read(pages).getInt(manifest + 40)).as("height").isGreaterThan(1);
        assertThat(Files.readString(pages, ISO_8859_1).contains("after the range delete"))
                .isEqualTo(!crashed);
    }

    @Test
    void itOpensWholeForReading() throws IOException {
        options.readOnly(true);
        reopen();
        assertWhole();
    }

    @Test
    void itOpensWholeAndStaysSoThroughWritesAndCompaction() throws IOException {
        reopen();
        assertWhole();

        store.put(strings("added"), "key", "value");
        store.checkpoint();
        store.compact();
        reopen();
        assertThat(rows(strings("added"))).containsExactly(entry("key", "value"));
        store.dropTable("added");
        assertWhole();
    }

    @Test
    void deadlinesAndSequencesAreKeptFromVersion2On() {
        reopen();
        for (String phase : fixture.version() >= 2 ? Content.PHASES : List.<String>of()) {
            Table<Integer, byte[]> table = store.table(phase + "-lifetimes", Codecs.INT, Codecs.BYTES);
            for (int size : List.of(0, 4097)) {
                assertThat(store.get(table, size)).isEqualTo(Content.pattern(size));
                assertThat(store.expiry(table, size)).isEqualTo(Content.DEADLINE);
            }
            assertThat(store.sequence(phase).next()).isGreaterThan(1);
        }
        assertThat(store.sequence("new").next()).isEqualTo(1);
    }

    @Test
    void itHasRunsFromVersion2On() throws IOException {
        if (fixture.version() >= 2) {
            int manifest = 4096 * Fixture.read(directory.resolve("root")).getInt(32);
            assertThat(Fixture.read(directory.resolve("pages-000000")).getInt(manifest + 68))
                    .isGreaterThan(1);
        }
    }

    @Test
    void preparedTransactionsHoldTheirLocksAndCommit() {
        reopen();
        for (String phase : Content.PHASES) {
            for (String key : List.of("cleared too", "deleted", "locked", "read", "scanned too", "written")) {
                assertLocked(phase + "-prepared", key);
            }
            store.put(strings(phase + "-prepared"), "free", "new");
        }

        store.prepared().forEach(PreparedTransaction::commit);
        reopen();

        assertThat(store.prepared()).isEmpty();
        for (String phase : Content.PHASES) {
            assertThat(rows(strings(phase + "-prepared")))
                    .containsExactly(
                            entry("free", "new"),
                            entry("locked", "old"),
                            entry("read", "old"),
                            entry("written", "new"));
        }
    }

    @Test
    void aTransactionManagerFinishesTheBranches() throws XAException {
        reopen();
        XAResource resource = ResourceManager.of(store).connect().xaResource();
        assertThat(resource.recover(XAResource.TMSTARTRSCAN)).hasSize(6);
        for (String phase : Content.PHASES) {
            assertLocked(phase + "-xa", "prepared");
            resource.commit(Content.xid(phase, "prepared"), false);
            assertThatThrownBy(() -> resource.rollback(Content.xid(phase, "committed")))
                    .hasFieldOrPropertyWithValue("errorCode", XAException.XA_HEURCOM);
            assertThatThrownBy(() -> resource.commit(Content.xid(phase, "rolled back"), false))
                    .hasFieldOrPropertyWithValue("errorCode", XAException.XA_HEURRB);
            resource.forget(Content.xid(phase, "committed"));
            resource.forget(Content.xid(phase, "rolled back"));
        }
        reopen();

        assertThat(ResourceManager.of(store).inDoubt()).isEmpty();
        for (String phase : Content.PHASES) {
            assertThat(rows(strings(phase + "-xa")))
                    .containsExactly(entry("committed", "new"), entry("prepared", "new"));
        }
    }

    private void assertWhole() throws IOException {
        store.verify();
        assertTableNames();
        for (String phase : Content.PHASES) {
            Sample.ALL.forEach(sample -> assertSample(phase, sample));
            assertLarge(phase);
            assertTables(phase);
        }
        assertThat(rows(store.table("changed", Codecs.INT, Codecs.STRING)))
                .containsExactly(
                        entry(0, "replaced"),
                        entry(2, "row 2"),
                        entry(500, "after the range delete"),
                        entry(2999, "row 2999"));
        assertThat(rows(strings("recreated"))).containsExactly(entry("new", "kept"));
        assertThat(rows(strings("decided"))).containsExactly(entry("key", "committed late"));
        assertInDoubt();
        if (fixture.version() >= 2) {
            assertLayered();
        }
    }

    private void assertLayered() {
        NavigableMap<Integer, String> expected = new TreeMap<>();
        IntStream.range(0, Content.ROWS)
                .filter(i -> i % 10 != 1)
                .forEach(i -> expected.put(i, i % 20 == 0 ? "newer run" : i % 10 == 0 ? "older run" : "row " + i));
        expected.putAll(Map.of(2001, "put again", 2002, Content.LONG_TEXT));
        expected.keySet().removeAll(List.of(2003, 2010));
        expected.subMap(2500, 2600).clear();

        Table<Integer, String> table = store.table("layered", Codecs.INT, Codecs.STRING);
        assertThat(rows(table)).isEqualTo(List.copyOf(expected.entrySet()));
        // Unlike a scan, a get depends on the runs' filters.
        IntStream.range(0, Content.ROWS)
                .forEach(i -> assertThat(store.get(table, i)).isEqualTo(expected.get(i)));
        assertThat(store.expiry(table, 2002)).isEqualTo(Content.DEADLINE);
    }

    private void assertTableNames() {
        List<String> names = new ArrayList<>(List.of("changed", "decided", "recreated"));
        for (String phase : Content.PHASES) {
            Sample.ALL.forEach(sample -> names.add(phase + "-" + sample.name()));
            Stream.of("large", "long-key", "rows", "unlogged", "prepared", "xa")
                    .forEach(name -> names.add(phase + "-" + name));
            if (fixture.version() >= 2) {
                names.add(phase + "-lifetimes");
            }
        }
        if (fixture.version() >= 2) {
            names.add("layered");
        }
        assertThat(store.tableNames()).containsExactlyInAnyOrderElementsOf(names);
    }

    private <T> void assertSample(String phase, Sample<T> sample) {
        String name = phase + "-" + sample.name();
        Table<T, T> table = store.table(name, sample.codec(), sample.codec());
        assertThat(rows(store.table(name)))
                .extracting(Map.Entry::getKey, Map.Entry::getValue)
                .containsExactlyElementsOf(sample.values().stream()
                        .map(encoded -> tuple(encoded.bytes(), encoded.bytes()))
                        .toList());
        for (Sample.Encoded<T> encoded : sample.values()) {
            assertThat(store.get(table, encoded.value())).isEqualTo(encoded.value());
        }
        if (sample.codec() != Codecs.BYTES) {
            Codec<?> other = sample.codec() == Codecs.LONG ? Codecs.INT : Codecs.LONG;
            assertThatThrownBy(() -> store.table(name, other, other)).isInstanceOf(IllegalArgumentException.class);
        }
    }

    private void assertLarge(String phase) {
        List<Map.Entry<Integer, byte[]>> values = rows(store.table(phase + "-large", Codecs.INT, Codecs.BYTES));
        assertThat(values).extracting(Map.Entry::getKey).isEqualTo(Content.VALUE_SIZES);
        for (Map.Entry<Integer, byte[]> value : values) {
            assertThat(ByteBuffer.wrap(value.getValue())).isEqualTo(ByteBuffer.wrap(Content.pattern(value.getKey())));
        }
        assertThat(rows(store.table(phase + "-long-key")))
                .extracting(Map.Entry::getKey, Map.Entry::getValue)
                .containsExactly(tuple(Content.LONGEST_KEY, new byte[] {1}));
    }

    private void assertTables(String phase) {
        assertThat(rows(store.table(phase + "-rows", Codecs.INT, Codecs.STRING)))
                .isEqualTo(IntStream.range(0, Content.ROWS)
                        .filter(i -> i < 100 || i >= 200)
                        .mapToObj(i -> entry(i, "row " + i))
                        .toList());
        assertThat(rows(store.unloggedTable(phase + "-unlogged", Codecs.STRING, Codecs.STRING)))
                .isEqualTo(fixture.kind().isCrashed() ? List.of() : List.of(entry("key", "kept by a close")));
        assertThat(rows(strings(phase + "-prepared")))
                .containsExactly(
                        entry("cleared", "old"), entry("deleted", "old"), entry("locked", "old"), entry("read", "old"));
        assertThat(rows(strings(phase + "-xa"))).containsExactly(entry("committed", "new"));
    }

    private void assertInDoubt() throws IOException {
        List<InDoubtBranch> branches = ResourceManager.of(store).inDoubt();
        assertThat(store.prepared())
                .extracting(tx -> new String(tx.id(), UTF_8))
                .containsExactlyInAnyOrderElementsOf(Content.PHASES);
        assertThat(branches)
                .extracting(StoreFixturesTest::nameOf, InDoubtBranch::state, InDoubtBranch::reason)
                .containsExactlyInAnyOrder(
                        tuple("4660 early prepared", State.PREPARED, null),
                        tuple("4660 early committed", State.FORCED_COMMIT, "the database committed ✓"),
                        tuple("4660 early rolled back", State.FORCED_ROLLBACK, "the manager's log is lost"),
                        tuple("4660 late prepared", State.PREPARED, null),
                        tuple("4660 late committed", State.FORCED_COMMIT, "the database committed ✓"),
                        tuple("4660 late rolled back", State.FORCED_ROLLBACK, "the manager's log is lost"));

        List<Instant> written = fixture.writtenBetween();
        assertThat(Stream.concat(
                        store.prepared().stream().map(PreparedTransaction::preparedAt),
                        branches.stream().map(InDoubtBranch::preparedAt)))
                .allSatisfy(time -> assertThat(time).isBetween(written.get(0), written.get(1)));
    }

    private static String nameOf(InDoubtBranch branch) {
        return branch.xid().getFormatId() + " " + new String(branch.xid().getGlobalTransactionId(), UTF_8) + " "
                + new String(branch.xid().getBranchQualifier(), UTF_8);
    }

    private void assertLocked(String table, String key) {
        assertThatThrownBy(() -> store.put(strings(table), key, "intruder"), "a write of %s in %s", key, table)
                .isInstanceOf(ConflictException.class);
    }

    private void reopen() {
        close();
        store = Store.open(directory, options.createIfMissing(false).build());
    }

    private Table<String, String> strings(String name) {
        return store.table(name, Codecs.STRING, Codecs.STRING);
    }

    private <K, V> List<Map.Entry<K, V>> rows(Table<K, V> table) {
        try (Cursor<K, V> cursor = store.scan(table, Range.all())) {
            return cursor.stream().toList();
        }
    }
}
