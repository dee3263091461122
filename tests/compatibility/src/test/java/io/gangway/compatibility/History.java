package io.gangway.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.gangway.Codecs;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.twophase.InDoubtBranch;
import io.gangway.twophase.ResourceManager;
import io.gangway.twophase.XaConnection;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * The commits that an archive and a cluster's log hold, in numbered steps, and what a store holds after each step.
 * Committed fixtures contain these steps, so what is expected of them may not change.
 */
final class History {
    static final int STEPS = 3;

    private static final int ROWS = 20;

    /** A cluster sends a commit of this size in pieces. */
    private static final int LARGE_BYTES = 500_000;

    private History() {}

    static void writeStep(Store store, int step) throws XAException {
        Table<Integer, String> rows = rows(store, step);
        store.update(tx -> IntStream.range(0, ROWS).forEach(i -> tx.put(rows, i, "row " + i)));
        // The reads give a cluster's entry its evidence: a present key, an absent one and a range.
        store.update(tx -> {
            tx.put(rows, 0, tx.get(rows, 0) + ", " + tx.get(rows, -1) + ", " + tx.count(rows, Range.all()));
            tx.delete(rows, 1);
            tx.deleteRange(rows, Range.between(5, ROWS));
            tx.put(rows, 2, "lasting", Content.DEADLINE);
        });
        store.put(large(store), step, Content.pattern(LARGE_BYTES + step));
        store.put(store.table("dropped", Codecs.INT, Codecs.INT), step, step);
        store.dropTable("dropped");
        store.sequence("step " + step).next();

        store.prepared().forEach(PreparedTransaction::commit);
        Transaction tx = store.begin();
        tx.put(rows, 3, "decided in the next step");
        tx.prepare(idOf(step));
        forceBranch(store, step);
    }

    private static void forceBranch(Store store, int step) throws XAException {
        Xid xid = Content.xid("step " + step, "forced");
        Table<Integer, String> rows = rows(store, step);
        try (XaConnection connection = ResourceManager.of(store).connect()) {
            connection.xaResource().start(xid, XAResource.TMNOFLAGS);
            connection.put(rows, 4, "forced");
            connection.xaResource().end(xid, XAResource.TMSUCCESS);
            connection.xaResource().prepare(xid);
        }
        ResourceManager.of(store).forceCommit(xid, "step " + step);
    }

    /** Checks that a store holds the steps from 1 through {@code last}, and nothing else. */
    static void assertHolds(Store store, int last) {
        store.verify();
        List<Integer> steps = IntStream.rangeClosed(1, last).boxed().toList();
        assertThat(store.tableNames()).contains("large").hasSize(last + 1);
        assertThat(store.count(large(store), Range.all())).isEqualTo(last);
        for (int step : steps) {
            String prepared = step == last ? "row 3" : "decided in the next step";
            assertThat(new HashMap<>(store.asMap(rows(store, step))))
                    .isEqualTo(Map.of(0, "row 0, null, 20", 2, "lasting", 3, prepared, 4, "forced"));
            assertThat(store.expiry(rows(store, step), 2)).isEqualTo(Content.DEADLINE);
            assertThat(ByteBuffer.wrap(store.get(large(store), step)))
                    .isEqualTo(ByteBuffer.wrap(Content.pattern(LARGE_BYTES + step)));
        }
        assertThat(store.prepared()).extracting(PreparedTransaction::id).containsExactly(idOf(last));
        assertThat(ResourceManager.of(store).inDoubt())
                .extracting(InDoubtBranch::state, InDoubtBranch::reason)
                .containsExactlyInAnyOrderElementsOf(steps.stream()
                        .map(step -> tuple(InDoubtBranch.State.FORCED_COMMIT, "step " + step))
                        .toList());
    }

    /** Checks the sequences, which only a writable store can show, and then writes and checks the next step. */
    static void assertGoesOn(Store store, int last) throws XAException {
        for (int step = 1; step <= last; step++) {
            assertThat(store.sequence("step " + step).next()).isGreaterThan(1);
        }
        assertThat(store.sequence("step " + (last + 1)).next()).isEqualTo(1);
        writeStep(store, last + 1);
        assertHolds(store, last + 1);
    }

    private static byte[] idOf(int step) {
        return ("step " + step).getBytes(UTF_8);
    }

    private static Table<Integer, String> rows(Store store, int step) {
        return store.table("step " + step, Codecs.INT, Codecs.STRING);
    }

    private static Table<Integer, byte[]> large(Store store) {
        return store.table("large", Codecs.INT, Codecs.BYTES);
    }
}
