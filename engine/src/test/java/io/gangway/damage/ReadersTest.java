package io.gangway.damage;

import static io.gangway.damage.Fuzzing.DURATION;
import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.gangway.Codecs;
import io.gangway.CorruptionException;
import io.gangway.PreparedTransaction;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.Tuple;
import io.gangway.io.SimulatedDisk;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The readers of stored bytes, given bytes that pass their checksums and make no sense. They may return anything, or
 * report damage, but never fail in another way, hang or make a huge allocation.
 */
class ReadersTest {
    private static final Specimen CLOSED = new Specimen(false);
    private static final Specimen KILLED = new Specimen(true);

    @Tag("fuzz")
    @FuzzTest(maxDuration = DURATION)
    void frames(byte[] edits) throws IOException {
        use(Forgery.frames(KILLED, edits));
    }

    @Tag("fuzz")
    @FuzzTest(maxDuration = DURATION)
    void roots(byte[] edits) throws IOException {
        use(Forgery.root(KILLED, edits));
    }

    @Tag("fuzz")
    @FuzzTest(maxDuration = DURATION)
    void pages(byte[] edits) throws IOException {
        use(Forgery.pages(CLOSED, edits));
    }

    @Tag("fuzz")
    @FuzzTest(maxDuration = DURATION)
    void tuples(byte[] encoded) {
        Tuple tuple;
        try {
            tuple = Codecs.TUPLE.decode(encoded);
        } catch (IllegalArgumentException refused) {
            return;
        }
        Object[] parts = IntStream.range(0, tuple.size()).mapToObj(tuple::get).toArray();
        assertThat(Codecs.TUPLE.encode(Tuple.of(parts))).isEqualTo(encoded);
    }

    @Test
    void forgedEditsGetPastTheChecksums() throws IOException {
        assertThat(use(Forgery.frames(KILLED, bytes()))).isEqualTo(KILLED.contents);
        assertThat(use(Forgery.root(KILLED, bytes(0, 0, 16, 1)))).isEqualTo(KILLED.contents);
        int silentlyChanged = 0;
        for (int block = 0; block < 16; block++) {
            List<Object> contents = use(Forgery.pages(CLOSED, bytes(block, 0x84, 0, 1)));
            silentlyChanged += contents.isEmpty() || contents.equals(CLOSED.contents) ? 0 : 1;
        }
        assertThat(silentlyChanged).isPositive();
    }

    @Test
    void aRootThatClaimsAClusterIsRefused() throws IOException {
        assertThat(use(Forgery.root(KILLED, bytes(0, 0, 52, 2)))).isEmpty();
    }

    @Test
    void aKeyTooShortToNameItsTableIsReported() throws IOException {
        SimulatedDisk disk = Forgery.pages(CLOSED, Forgery.emptyingFirstKeys(CLOSED));

        assertThat(use(disk)).isEmpty();
    }

    @Test
    @Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void randomEditsAreSurvivedOrReported() {
        Fuzzing.seeded(300, edits -> {
            frames(edits);
            roots(edits);
            pages(edits);
            tuples(edits);
        });
    }

    /** Reads and changes a store, and returns what it held, or nothing if it was refused. */
    private static List<Object> use(SimulatedDisk disk) {
        try (Store store = Specimen.open(disk)) {
            List<Object> contents = Specimen.contentsOf(store);
            store.prepared().forEach(PreparedTransaction::commit);
            store.checkpoint();
            store.verify();
            return contents;
        } catch (CorruptionException e) {
            return List.of();
        } catch (StoreException e) {
            // A forged root may also claim a newer format, or that the store is a cluster's member.
            if (!e.getMessage().contains("newer") && !e.getMessage().contains("node of a cluster")) {
                throw e;
            }
            return List.of();
        }
    }
}
