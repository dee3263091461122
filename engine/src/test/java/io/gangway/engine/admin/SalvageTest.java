package io.gangway.engine.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gangway.Codecs;
import io.gangway.CorruptionException;
import io.gangway.Cursor;
import io.gangway.Durability;
import io.gangway.Options;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.StoreLockedException;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.engine.Engine;
import io.gangway.engine.admin.Losses.LostCommits;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.record.TableEntry;
import io.gangway.engine.tree.Page;
import io.gangway.io.Call;
import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.io.Survival;
import io.gangway.testing.Batches;
import io.gangway.testing.Quiet;
import io.gangway.testing.Seeds;
import io.gangway.testing.SmallSizes;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.StoredRoots;
import io.gangway.wal.core.Payload;
import io.gangway.wal.core.Reservation;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** On the simulated disk, so that the salvage itself can be crashed too. */
@ExtendWith(Quiet.class)
class SalvageTest {
    private static final int BLOCK = 4096;
    private static final String PAGES = "pages-000000";
    private static final String SEGMENT = "log/000000000001.log";

    private final Map<String, String> expected = new TreeMap<>();

    private final Path source = Path.of("/source").toAbsolutePath();
    private final Path target = Path.of("/target").toAbsolutePath();
    private SimulatedDisk disk = new SimulatedDisk();

    @BeforeEach
    void fill() {
        // Long keys that differ late make a tree of three levels from few entries.
        for (int i = 0; i < 600; i++) {
            expected.put("%03d%s%d".formatted(i / 20, "k".repeat(400), i), "value " + i + "v".repeat(300));
        }
        expected.put("large", "L".repeat(20_000));
        try (Store store = open(source)) {
            store.update(tx -> expected.forEach((key, value) -> tx.put(table(store), key, value)));
        }
    }

    @Test
    void aSoundStoreIsCopiedWithItsPreparedAndUnloggedData() {
        try (Store store = open(source);
                Transaction tx = store.begin()) {
            store.put(store.unloggedTable("u", Codecs.INT, Codecs.INT), 1, 2);
            tx.put(table(store), "prepared", "yes");
            tx.prepare(new byte[] {7});
        }

        assertThat(salvage().isEmpty()).isTrue();

        try (Store store = open(target)) {
            assertThat(store.get(store.unloggedTable("u", Codecs.INT, Codecs.INT), 1))
                    .isEqualTo(2);
            store.prepared().get(0).commit();
        }
        expected.put("prepared", "yes");
        assertThat(copy("t")).isEqualTo(expected);
    }

    @Test
    void aRuinedLeafLosesOnlyTheRangeThatIsReported() throws IOException {
        int leaf = ruin(PAGES, block -> text(block).contains("value 300v"));
        byte[] before = read(PAGES);

        Losses losses = salvage();

        assertThat(losses.keys()).hasSize(1);
        KeyRange lost = losses.keys().get(0).range();
        expected.keySet().removeIf(key -> lost.contains(Keys.of(Keys.FIRST_USER_TABLE, Codecs.STRING.encode(key))));
        assertThat(expected).hasSizeBetween(601 - 12, 600);
        assertThat(copy("t")).isEqualTo(expected);
        assertThat(losses.keys().get(0).cause()).contains("offset " + leaf * BLOCK);
        assertThat(read(PAGES)).isEqualTo(before);
    }

    @Test
    void aRuinedLargeValueLosesOneKey() throws IOException {
        ruin(PAGES, block -> text(block).equals("L".repeat(BLOCK)));

        assertThat(salvage().keys()).hasSize(1);

        expected.remove("large");
        assertThat(copy("t")).isEqualTo(expected);
    }

    @Test
    void ruinedBranchesLoseNothing() throws IOException {
        ruin(PAGES, block -> Page.parse(block) != null && Page.parse(block).level() == 2);
        ruin(PAGES, block -> Page.parse(block) != null && Page.parse(block).level() == 1);

        Losses losses = salvage();

        assertThat(copy("t")).isEqualTo(expected);
        assertThat(losses.commits()).isEmpty();
    }

    @Test
    void withBothRootsRuinedTheNewestTreeIsFoundAndDoubted() throws IOException {
        try (Store store = open(source)) {
            store.put(table(store), "newer", "yes");
        }
        expected.put("newer", "yes");
        disk.damage(source.resolve("root")).overwrite(0, new byte[2 * BLOCK]);

        assertThat(salvage().doubts()).anyMatch(doubt -> doubt.contains("Neither copy of the root"));
        assertThat(copy("t")).isEqualTo(expected);
    }

    @Test
    void withoutAManifestTheTopPageIsFoundAndDoubted() throws IOException {
        while (text(read(PAGES)).contains("GANGMAN2")) {
            ruin(PAGES, block -> text(block).contains("GANGMAN2"));
        }

        assertThat(salvage().doubts()).anyMatch(doubt -> doubt.contains("manifest"));
        assertThat(copy("t")).isEqualTo(expected);
    }

    @Test
    void aTableWhoseCatalogEntryIsLostGetsAName() throws IOException {
        ruin(PAGES, block -> text(block).contains("value 0v"));

        assertThat(salvage().doubts()).anyMatch(doubt -> doubt.contains("salvaged-16"));

        assertThat(expected).containsAllEntriesOf(copy("salvaged-16"));
        assertThat(copy("salvaged-16")).hasSizeGreaterThan(588);
        assertThat(copy("created afterwards")).isEmpty();
    }

    @Test
    void aRuinedFrameLosesItsCommitAndKeepsTheLaterOnes() throws IOException {
        crashAfterPutting("first", "second", "third");
        ruin(SEGMENT, block -> text(block).contains("second"));

        assertThat(salvage().commits()).containsExactly(new LostCommits(3, 3));
        assertThat(copy("t")).containsOnlyKeys("first", "third");
    }

    @Test
    void aSegmentWithADamagedHeaderIsStillRead() throws IOException {
        crashAfterPutting("first", "second");
        disk.damage(source.resolve(SEGMENT)).flipBit(0, 0);

        assertThat(salvage().commits()).isEmpty();
        assertThat(copy("t")).containsOnlyKeys("first", "second");
    }

    @Test
    void anOpenSourceAndAnUnfitTargetAreRefused() {
        assertThatThrownBy(() -> Salvage.run(environment(), source, source.resolve("a/b"), bytes -> {}))
                .hasMessageContaining("outside");
        assertThatThrownBy(() -> Salvage.run(environment(), source, Path.of("/"), bytes -> {}))
                .hasMessageContaining("empty");
        assertThatThrownBy(() -> Salvage.run(environment(), target, target, bytes -> {}))
                .hasMessageContaining("no part of a store");
        try (Store open = open(source)) {
            assertThatThrownBy(this::salvage, "%s", open).isInstanceOf(StoreLockedException.class);
        }
        assertThat(disk.exists(target)).isFalse();
    }

    @Test
    void aCopyThatWasCutShortDoesNotOpen() {
        assertThatThrownBy(() -> Salvage.run(environment(), source, target, bytes -> {
                    throw new ArithmeticException();
                }))
                .isInstanceOf(ArithmeticException.class);

        assertThatThrownBy(() -> open(target))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("cut-short");
    }

    @Test
    void theIdOfATableWhoseCreationIsLostIsNotUsedAgain() throws IOException {
        crashAfter(store -> {
            store.table("first");
            store.put(store.table("lostName"), new byte[1], new byte[1]);
        });
        ruin(SEGMENT, block -> text(block).contains("lostName"));

        assertThat(salvage().doubts()).anyMatch(doubt -> doubt.contains("salvaged-17"));

        assertThat(copy("created afterwards")).isEmpty();
        assertThat(copy("salvaged-17")).hasSize(1);
    }

    @Test
    void ofTwoTablesWithOneIdTheUsersIsKeptAndAnUnknownRecordIsALostCommit() throws IOException {
        crashAfter(store -> {
            store.put(table(store), "kept", "x");
            Engine engine = TestStores.engine(store);
            engine.committer().commit(StoreRecord.createTable(TableEntry.madeUp(16, Set.of()), 17), Durability.SYNC);
            assertThatCode(() -> engine.log()
                            .sync(engine.log()
                                    .tryAppend(
                                            Payload.of(new Batches()
                                                    .delete(Keys.of(15, new byte[1]))
                                                    .build()),
                                            Reservation.NONE)))
                    .doesNotThrowAnyException();
        });

        Salvage.Result result = Salvage.run(environment(), source, target, bytes -> {});

        assertThat(result.tables()).extracting(TableSummary::name).containsExactly("t");
        assertThat(result.losses().doubts()).anyMatch(doubt -> doubt.contains("had the same id"));
        assertThat(result.losses().commits()).containsExactly(new LostCommits(4, 4));
        assertThat(copy("t")).containsOnlyKeys("kept");
    }

    @Test
    void aStoreThatIsRefusedForTooLowANextIdIsMendedWithoutLoss() {
        try (Store store = open(source)) {
            TestStores.engine(store).committer().commit(StoreRecord.setNextTableId(16), Durability.SYNC);
        }
        assertThatThrownBy(() -> open(source))
                .isInstanceOf(CorruptionException.class)
                .hasMessageContaining("salvage");

        assertThat(salvage().isEmpty()).isTrue();

        assertThat(copy("t")).isEqualTo(expected);
        assertThat(copy("created afterwards")).isEmpty();
    }

    @Test
    void aLossThatEndsWhereATablesIdCarriesRunsToTheEndOfThatTable() {
        byte[] lower = Keys.of(0xff, Keys.EMPTY);
        Losses.LostKeys lost = new Losses.LostKeys(new KeyRange(lower, Keys.prefixEnd(lower)), "damage");

        assertThat(lost.byTable(List.of(TableSummary.standIn(0xfe), TableSummary.standIn(0xff))))
                .singleElement()
                .matches(range -> range.table().id() == 0xff && range.from().length == 0 && range.before() == null);
    }

    @Test
    void aStoreThatCrashedOnARootPublishedPartWayIsCopiedWhole() {
        List<SimulatedDisk> images = new ArrayList<>();
        expected.replaceAll((key, value) -> value + " again");
        try (Store store = TestStores.open(source, Options.builder().build(), environment(), SmallSizes.SMALLEST)) {
            store.update(tx -> expected.forEach((key, value) -> tx.put(table(store), key, value)));
            disk.faults().beforeEachCall(call -> {
                if (call.is(Call.Kind.WRITE, "root")) {
                    images.add(disk.afterPowerCut(call.number()));
                }
            });
        }
        disk = images.get(images.size() / 3);
        assertThat(StoredRoots.isPartWay(disk, source)).isTrue();

        assertThat(salvage().commits()).isEmpty();

        assertThat(copy("t")).isEqualTo(expected);
    }

    @Test
    void afterACrashBeforeAnyCallTheCopyIsWholeOrDoesNotOpen() {
        List<SimulatedDisk> images = new ArrayList<>();
        SimulatedDisk live = disk;
        live.faults().beforeEachCall(call -> {
            for (int cut = 0; cut < (call.isSync() ? 4 : call.is(Call.Kind.CREATE, "") ? 1 : 0); cut++) {
                images.add(live.afterPowerCut(images.size()));
            }
        });
        salvage();
        live.faults().beforeEachCall(call -> {});

        int refused = 0;
        for (SimulatedDisk image : images) {
            disk = image;
            if (disk.exists(target.resolve("lock.guard")) || disk.exists(target.resolve("root"))) {
                Throwable refusal = catchThrowable(() -> assertThat(copy("t")).isEqualTo(expected));
                if (refusal != null) {
                    assertThat(refusal)
                            .isExactlyInstanceOf(StoreException.class)
                            .hasMessageContaining("cut-short");
                    refused++;
                }
            }
        }
        assertThat(refused).isGreaterThan(50);
        disk = live.afterPowerCut(Survival.NOTHING, 0);
        assertThat(copy("t")).isEqualTo(expected);
    }

    @Test
    void afterRandomDamageEveryKeyIsRightOrReportedAndTheSourceIsUnchanged() {
        SimulatedDisk sound = disk;
        Seeds.first(30)
                .forEach(seed -> assertThatCode(() -> {
                            disk = sound.afterKill();
                            SplittableRandom random = new SplittableRandom(seed);
                            for (int harm = 0; harm < 3; harm++) {
                                disk.damage(source.resolve(PAGES))
                                        .flipBit(random.nextInt(read(PAGES).length), random.nextInt(8));
                            }
                            byte[] before = read(PAGES);

                            Salvage.Result result = Salvage.run(environment(), source, target, bytes -> {});

                            Map<String, String> found =
                                    copy(result.tables().get(0).name());
                            assertThat(expected).containsAllEntriesOf(found);
                            assertThat(expected.keySet())
                                    .allMatch(key -> found.containsKey(key)
                                            || result.losses().keys().stream()
                                                    .anyMatch(
                                                            lost -> lost.range().contains(Batches.key(key))));
                            assertThat(read(PAGES)).isEqualTo(before);
                        })
                        .as("seed %d", seed)
                        .doesNotThrowAnyException());
    }

    private void crashAfterPutting(String... keys) {
        crashAfter(store -> Stream.of(keys).forEach(key -> store.put(table(store), key, "x")));
    }

    /** Makes the source a new store, which is killed after some work. */
    private void crashAfter(Consumer<Store> work) {
        SimulatedDisk live = disk = new SimulatedDisk();
        try (Store store = open(source)) {
            work.accept(store);
            disk = live.afterKill();
            live.faults().failEach(call -> true);
        }
    }

    /** Zeroes the first block that matches, and returns its number. */
    private int ruin(String file, Predicate<byte[]> wanted) throws IOException {
        byte[] bytes = read(file);
        for (int at = 0; at < bytes.length; at += BLOCK) {
            if (wanted.test(Arrays.copyOfRange(bytes, at, at + BLOCK))) {
                disk.damage(source.resolve(file)).zeroBlock(at / BLOCK);
                return at / BLOCK;
            }
        }
        throw new AssertionError("No block matches");
    }

    private byte[] read(String file) {
        return disk.contents().get(source.resolve(file)).array();
    }

    private Environment environment() {
        return new Environment(disk, new SteppedClock(), false);
    }

    private Store open(Path directory) {
        return TestStores.open(directory, StoreFixture.smallest().build(), environment());
    }

    private Losses salvage() {
        return Salvage.run(environment(), source, target, bytes -> {}).losses();
    }

    private Map<String, String> copy(String table) {
        Map<String, String> found = new TreeMap<>();
        try (Store store = open(target);
                Cursor<String, String> cursor =
                        store.scan(store.table(table, Codecs.STRING, Codecs.STRING), Range.all())) {
            store.verify();
            cursor.stream().forEach(entry -> found.put(entry.getKey(), entry.getValue()));
        }
        return found;
    }

    private static Table<String, String> table(Store store) {
        return store.table("t", Codecs.STRING, Codecs.STRING);
    }

    private static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1);
    }
}
