package io.gangway.engine.admin;

import static io.gangway.io.Disk.BLOCK_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.PreparedTransaction;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.engine.common.Keys;
import io.gangway.engine.page.RunEntry;
import io.gangway.engine.tree.Page;
import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import io.gangway.testing.Quiet;
import io.gangway.testing.RunsFixture;
import io.gangway.testing.SmallSizes;
import io.gangway.testing.StoredRoots;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Each page of each run is ruined in turn. */
@ExtendWith(Quiet.class)
class SalvageOfRunsTest extends RunsFixture {
    private static final Path TARGET = Path.of("/target").toAbsolutePath();

    private SimulatedDisk sound;

    SalvageOfRunsTest() {
        sizes = SmallSizes.withPageFileBytes(sizes, 16 << 20);
    }

    @BeforeEach
    void load() {
        spill();
        close();
        sound = disk;
    }

    @Test
    void aSoundStoreIsCopiedWithItsRunsInTheirOrder() {
        assertThat(salvage().isEmpty()).isTrue();
        assertThat(wrongKeys()).isEmpty();
    }

    @Test
    void anOlderValueShowsOnlyInARangeThatIsReportedAsLost() throws IOException {
        int wrong = 0;
        for (int block : blocksOfRuns(page -> page.level() == 0)) {
            ruin(block);
            Losses losses = salvage();

            List<byte[]> keys = wrongKeys();
            assertThat(keys)
                    .as("block %d", block)
                    .allMatch(key ->
                            losses.keys().stream().anyMatch(lost -> lost.range().contains(key)));
            assertThat(keys.isEmpty() || losses.doubts().stream().anyMatch(doubt -> doubt.contains("older values")))
                    .isTrue();
            wrong += keys.size();
        }
        assertThat(wrong).isPositive();
    }

    @Test
    void aRuinedBranchOrFilterOfARunLosesNothing() throws IOException {
        List<Integer> blocks = new ArrayList<>(blocksOfRuns(page -> page.level() > 0));
        assertThat(blocks).isNotEmpty();
        blocks.add((int) roots().manifest().runs().get(0).filter().get(0).block());
        for (int block : blocks) {
            ruin(block);

            assertThat(salvage().keys()).as("block %d", block).isEmpty();
            assertThat(wrongKeys()).isEmpty();
        }
    }

    @Test
    void oneCopyOfTheManifestIsEnoughAndWithoutBothEveryKeyIsInDoubt() throws IOException {
        int first = (int) roots().copies().get(0).manifest().block();
        ruin(first);
        assertThat(salvage().keys()).isEmpty();
        assertThat(wrongKeys()).isEmpty();

        ruin(first, first + 1);
        assertThat(salvage().keys()).anyMatch(lost -> lost.cause().contains("the list of runs is lost"));
    }

    @Test
    void whatHasExpiredStaysSoInTheCopyAlthoughTheClockWasSetBack() {
        open();
        store.put(table, "lease", 1L, Duration.ofMinutes(1));
        clock.advance(Duration.ofMinutes(1));
        close();
        clock.setBack(Duration.ofDays(1));

        assertThat(salvage().isEmpty()).isTrue();

        try (Store copy = openAt(TARGET)) {
            assertThat(copy.get(copy.table(TABLE, Codecs.STRING, Codecs.LONG), "lease"))
                    .isNull();
        }
    }

    @Test
    void aSequenceThatMayRepeatItsNumbersIsReported() throws IOException {
        open();
        long given = store.sequence("invoices").next();

        assertReportedWhenever(copy -> copy.sequence("invoices").next() <= given, "Sequences");
    }

    @Test
    void aDecidedTransactionThatMayBeInDoubtAgainIsReported() throws IOException {
        open();
        PreparedTransaction prepared = writing("payment").prepare(new byte[1]);
        store.compact();
        churn(1);
        prepared.commit();

        assertReportedWhenever(copy -> !copy.prepared().isEmpty(), "in doubt again");
    }

    /** Spills the last commits, and ruins each leaf of each run in turn. At least one must do the harm. */
    private void assertReportedWhenever(Predicate<Store> harmed, String doubt) throws IOException {
        churn(1);
        close();
        int harms = 0;
        for (int block : blocksOfRuns(page -> page.level() == 0)) {
            ruin(block);
            Losses losses = salvage();
            try (Store copy = openAt(TARGET)) {
                if (harmed.test(copy)) {
                    harms++;
                    assertThat(losses.doubts()).anyMatch(sentence -> sentence.contains(doubt));
                }
            }
        }
        assertThat(harms).isPositive();
    }

    private StoredRoots roots() {
        return StoredRoots.in(sound, HOME).orElseThrow();
    }

    private List<Integer> blocksOfRuns(Predicate<Page> wanted) {
        List<Long> runs =
                roots().manifest().runs().stream().map(RunEntry::number).toList();
        byte[] bytes = sound.contents().get(HOME.resolve("pages-000000")).array();
        return IntStream.range(0, bytes.length / BLOCK_BYTES)
                .filter(block -> {
                    Page page = Page.parse(Arrays.copyOfRange(bytes, block * BLOCK_BYTES, (block + 1) * BLOCK_BYTES));
                    return page != null && runs.contains(page.run()) && wanted.test(page);
                })
                .boxed()
                .toList();
    }

    private void ruin(int... blocks) throws IOException {
        disk = sound.afterKill();
        IntStream.of(blocks).forEach(disk.damage(HOME.resolve("pages-000000"))::zeroBlock);
    }

    private Losses salvage() {
        return Salvage.run(new Environment(disk, clock, false), HOME, TARGET, bytes -> {})
                .losses();
    }

    /** Returns the stored keys at which the copy differs from the model. */
    private List<byte[]> wrongKeys() {
        try (Store copy = openAt(TARGET)) {
            Table<Integer, byte[]> copied = rowsOf(copy);
            return IntStream.range(0, KEYS)
                    .filter(key -> !Arrays.equals(
                            copy.get(copied, key),
                            model.containsKey(key) ? model.get(key).array() : null))
                    .mapToObj(key -> Keys.of(Keys.FIRST_USER_TABLE + 1, Codecs.INT.encode(key)))
                    .toList();
        }
    }
}
