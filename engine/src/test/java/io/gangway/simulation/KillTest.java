package io.gangway.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Store;
import io.gangway.io.ChildJvm;
import io.gangway.io.SystemDisk;
import io.gangway.testing.Quiet;
import io.gangway.testing.StoredRoots;
import io.gangway.wal.SyncMethod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** SIGKILL for a real process on the real disk. It spares the page cache, so this says nothing of power cuts. */
@ExtendWith(Quiet.class)
class KillTest {
    private static final int MOST_KILLS_FOR_A_PART_WAY_ROOT = 100;

    private final Map<Integer, Long> acknowledged = new HashMap<>();
    private int copied;

    @TempDir
    Path directory;

    @TempDir
    Path copies;

    @Test
    void aFewKillsLoseNothing() throws Exception {
        killRepeatedly(5);
    }

    @Test
    @Tag("long")
    void manyKillsLoseNothing() throws Exception {
        killRepeatedly(Integer.getInteger("kills", 500));
    }

    private void killRepeatedly(int kills) throws Exception {
        long seed = Long.getLong("seed", 1);
        SplittableRandom random = new SplittableRandom(seed);
        int partWay = 0;
        // Where a kill lands is a matter of chance, so a short run goes on until one has met a root published part-way.
        for (int kill = 0; kill < kills || (partWay == 0 && kill < MOST_KILLS_FOR_A_PART_WAY_ROOT); kill++) {
            SyncMethod method = SyncMethod.values()[kill % 4];
            try (ChildJvm child = new ChildJvm(Ledger.class, directory, method)) {
                assertThat(child.readLine()).isEqualTo("opening");
                if (kill % 5 == 0) {
                    // Aims at creation and recovery.
                    Thread.sleep(random.nextInt(300));
                } else {
                    int wanted = 1 + random.nextInt(400);
                    assertThat(read(child, wanted)).as("acknowledgements").isEqualTo(wanted);
                }
                child.kill();
                read(child, Integer.MAX_VALUE);
            }
            partWay += StoredRoots.isPartWay(SystemDisk.INSTANCE, directory) ? 1 : 0;
            audit(method, random.nextBoolean());
            if ((kill + 1) % 20 == 0 || kill + 1 == kills) {
                System.out.println("Seed " + seed + ": " + (kill + 1) + " kills, " + partWay
                        + " on a part-way root; commits by writer " + acknowledged);
            }
        }
        assertThat(partWay).as("kills that left a root published part-way").isPositive();
    }

    /** An audit of a copy leaves the recovery of the original to the next child. */
    private void audit(SyncMethod method, boolean ofCopy) throws IOException {
        Path audited = ofCopy ? copies.resolve("after-" + copied++) : directory;
        if (ofCopy) {
            try (Stream<Path> files = Files.walk(directory)) {
                for (Path file : files.toList()) {
                    Files.copy(file, audited.resolve(directory.relativize(file)));
                }
            }
        }
        try (Store store = Ledger.open(audited, method)) {
            new Ledger(store).audit(acknowledged);
        }
    }

    private int read(ChildJvm child, int limit) throws IOException {
        int count = 0;
        for (String line; count < limit && (line = child.readLine()) != null; count++) {
            String[] fields = line.split(" ");
            acknowledged.merge(Integer.valueOf(fields[0]), Long.valueOf(fields[1]), Math::max);
        }
        return count;
    }
}
