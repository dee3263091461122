package io.gangway.engine.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codecs;
import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.StoreLockedException;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.tools.Losses.LostCommits;
import io.gangway.engine.tree.Node;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SalvageTest {
    private static final int BLOCK = 4096;
    private static final String PAGES = "pages-000000";
    private static final String SEGMENT = "log/000000000001.log";

    private final Map<String, String> expected = new TreeMap<>();

    @TempDir
    Path temporary;

    private Path source;
    private Path target;

    @BeforeEach
    void fill() {
        source = temporary.resolve("source");
        target = temporary.resolve("target");
        // Long keys that differ late make a tree of three levels from few entries.
        for (int i = 0; i < 600; i++) {
            expected.put("%03d%s%d".formatted(i / 20, "k".repeat(400), i), "value " + i + "v".repeat(300));
        }
        expected.put("large", "L".repeat(20_000));
        try (Store store = Store.open(source)) {
            store.update(tx -> expected.forEach((key, value) -> tx.put(table(store), key, value)));
        }
    }

    @Test
    void aSoundStoreIsCopiedWithItsPreparedAndUnloggedData() {
        try (Store store = Store.open(source);
                Transaction tx = store.begin()) {
            store.put(store.unloggedTable("u", Codecs.INT, Codecs.INT), 1, 2);
            tx.put(table(store), "prepared", "yes");
            tx.prepare(new byte[] {7});
        }

        assertThat(salvage().isEmpty()).isTrue();

        try (Store store = Store.open(target)) {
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
        byte[] before = Files.readAllBytes(source.resolve(PAGES));

        Losses losses = salvage();

        assertThat(losses.keys()).hasSize(1);
        KeyRange lost = losses.keys().get(0).range();
        expected.keySet().removeIf(key -> lost.contains(Keys.of(Keys.FIRST_USER_TABLE, Codecs.STRING.encode(key))));
        assertThat(expected).hasSizeBetween(601 - 12, 600);
        assertThat(copy("t")).isEqualTo(expected);
        assertThat(losses.keys().get(0).cause()).contains("offset " + leaf * BLOCK);
        assertThat(source.resolve(PAGES)).hasBinaryContent(before);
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
        ruin(PAGES, block -> Node.parse(block) != null && Node.parse(block).level() == 2);
        ruin(PAGES, block -> Node.parse(block) != null && Node.parse(block).level() == 1);

        Losses losses = salvage();

        assertThat(copy("t")).isEqualTo(expected);
        assertThat(losses.commits()).isEmpty();
    }

    @Test
    void withBothRootsRuinedTheNewestTreeIsFoundAndDoubted() throws IOException {
        try (Store store = Store.open(source)) {
            store.put(table(store), "newer", "yes");
        }
        expected.put("newer", "yes");
        Files.write(source.resolve("root"), new byte[2 * BLOCK]);

        assertThat(salvage().doubts()).anyMatch(doubt -> doubt.contains("Neither copy of the root"));
        assertThat(copy("t")).isEqualTo(expected);
    }

    @Test
    void withoutAManifestTheTopPageIsFoundAndDoubted() throws IOException {
        while (text(Files.readAllBytes(source.resolve(PAGES))).contains("GANGMANI")) {
            ruin(PAGES, block -> text(block).contains("GANGMANI"));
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
        byte[] segment = Files.readAllBytes(source.resolve(SEGMENT));
        segment[0] ^= 1;
        Files.write(source.resolve(SEGMENT), segment);

        assertThat(salvage().commits()).isEmpty();
        assertThat(copy("t")).containsOnlyKeys("first", "second");
    }

    @Test
    void anOpenSourceAndAnUnfitTargetAreRefused() {
        assertThatThrownBy(() -> Salvage.run(source, source.resolve("a/b"), bytes -> {}))
                .hasMessageContaining("outside");
        assertThatThrownBy(() -> Salvage.run(source, temporary, bytes -> {})).hasMessageContaining("empty");
        assertThatThrownBy(() -> Salvage.run(target, target, bytes -> {})).hasMessageContaining("no part of a store");
        try (Store open = Store.open(source)) {
            assertThatThrownBy(this::salvage, "%s", open).isInstanceOf(StoreLockedException.class);
        }
        assertThat(target).doesNotExist();
    }

    @Test
    void aCopyThatWasCutShortDoesNotOpen() {
        assertThatThrownBy(() -> Salvage.run(source, target, bytes -> {
                    throw new ArithmeticException();
                }))
                .isInstanceOf(ArithmeticException.class);

        assertThatThrownBy(() -> Store.open(target))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("cut-short");
    }

    /** Makes the source the files of a new store that is still open. */
    private void crashAfterPutting(String... keys) throws IOException {
        Path live = temporary.resolve("live");
        source = temporary.resolve("crashed");
        Files.createDirectories(source.resolve("log"));
        try (Store store = Store.open(live)) {
            Stream.of(keys).forEach(key -> store.put(table(store), key, "x"));
            for (String name : new String[] {"root", PAGES, SEGMENT}) {
                Files.copy(live.resolve(name), source.resolve(name));
            }
        }
    }

    /** Zeroes the first block that matches, and returns its number. */
    private int ruin(String file, Predicate<byte[]> wanted) throws IOException {
        byte[] bytes = Files.readAllBytes(source.resolve(file));
        for (int at = 0; at < bytes.length; at += BLOCK) {
            if (wanted.test(Arrays.copyOfRange(bytes, at, at + BLOCK))) {
                Arrays.fill(bytes, at, at + BLOCK, (byte) 0);
                Files.write(source.resolve(file), bytes);
                return at / BLOCK;
            }
        }
        throw new AssertionError("No block matches");
    }

    private Losses salvage() {
        return Salvage.run(source, target, bytes -> {}).losses();
    }

    private Map<String, String> copy(String table) {
        Map<String, String> found = new TreeMap<>();
        try (Store store = Store.open(target);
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
