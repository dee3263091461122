package io.gangway.damage;

import static io.gangway.damage.ArchiveForgery.ARCHIVE;
import static io.gangway.damage.ArchiveForgery.BACKUP;
import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.gangway.CorruptionException;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.engine.admin.Archives;
import io.gangway.engine.admin.Restoration;
import io.gangway.engine.common.Sizes;
import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import io.gangway.testing.Quiet;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** A forged archive is read or refused with a reason, and a restore that succeeds gives a store that can be used. */
@ExtendWith(Quiet.class)
class ArchiveReadersTest {
    private static final ArchiveForgery FORGERY = new ArchiveForgery();

    // Which of the forgery's arrays an edit changes.
    private static final int MARK = 0;
    private static final int LAST_HEADER = 8;
    private static final int LARGE_RECORD = 12;
    private static final int TABLE_CREATION = 14;

    // Offsets in the record that creates a table.
    private static final int TABLE_NAME = 21;
    private static final int TABLE_ID = 28;

    @Tag("fuzz")
    @FuzzTest(maxDuration = Fuzzing.DURATION)
    void archive(byte[] edits) throws IOException {
        Fuzzing.inLittleMemory(edits, input -> use(FORGERY.forge(input)));
    }

    @Test
    @Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void randomEditsAreSurvivedOrReported() {
        Fuzzing.seeded(40, this::archive);
    }

    @Test
    void forgedEditsGetPastTheChecksums() throws IOException {
        assertThat(use(FORGERY.forge(bytes()))).isEqualTo(FORGERY.contents);
        assertThat(use(FORGERY.forge(bytes(LARGE_RECORD, 1, 0, 1))))
                .isNotEmpty()
                .isNotEqualTo(FORGERY.contents);
    }

    @Test
    void aMarkBeyondTheFileJustifiesNoAllocation() throws IOException {
        archive(bytes(MARK, 0, 12, 1, LAST_HEADER, 0, 15, 0x20));
    }

    @Test
    void aRestoreThatWouldNotOpenIsRefused() throws IOException {
        // Under another name, the table outlives the record that drops it.
        byte[] edits = bytes(TABLE_CREATION, 0, TABLE_NAME, 1, TABLE_CREATION, 0, TABLE_ID, 0x40);

        assertThat(use(FORGERY.forge(edits))).isEmpty();
    }

    /** Reads all of an archive and restores it, and returns what the new store holds, or nothing after a refusal. */
    private static List<Object> use(SimulatedDisk disk) {
        Environment environment = ArchiveForgery.environmentOf(disk);
        try {
            Archives.info(environment, ARCHIVE, bytes -> {});
        } catch (StoreException e) {
            assertIsClear(e);
        }
        try {
            new Restoration(BACKUP, ARCHIVE, null, null).into(environment, Sizes.DEFAULT, Specimen.HOME, bytes -> {});
        } catch (StoreException e) {
            assertIsClear(e);
            return List.of();
        }
        try (Store store = Specimen.open(disk)) {
            List<Object> contents = Specimen.contentsOf(store);
            store.verify();
            return contents;
        }
    }

    private static void assertIsClear(StoreException e) {
        if (!(e instanceof CorruptionException
                || e.getMessage().startsWith("The archive")
                || e.getMessage().contains("newer"))) {
            throw e;
        }
    }
}
