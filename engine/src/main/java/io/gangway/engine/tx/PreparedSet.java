package io.gangway.engine.tx;

import io.gangway.engine.common.Batch;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.lock.LockTable;
import io.gangway.engine.view.Scan;
import io.gangway.io.Clock;
import io.gangway.wal.core.Log;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The prepared transactions. Thread-safe.
 *
 * <p>Each is an entry of a hidden table, written by an ordinary commit. So it lives in the log and the write buffer,
 * reaches a page only if it outlives a checkpoint, and pins no log.
 */
public final class PreparedSet {
    private static final int MAX_ID_BYTES = 256;

    private final Transactions all;
    private final Clock clock;
    private final Map<ByteBuffer, Prepared> byKey = new ConcurrentHashMap<>();

    PreparedSet(Transactions all, Clock clock) {
        this.all = all;
        this.clock = clock;
    }

    /** Brings back the stored ones, with their locks and their log space. */
    void load(Log log) {
        try (Scan scan = all.views.scan(KeyRange.ofTable(Keys.PREPARED), Direction.FORWARD)) {
            while (scan.next()) {
                Prepared prepared = new Prepared(this, scan.key(), ByteBuffer.wrap(scan.value()));
                add(prepared, 0);
                log.reserve(prepared.reservation());
            }
        }
    }

    /** Returns those whose prepare is durable, and whose outcome is not, in the order of their ids. */
    public List<Prepared> list(Prepared.Space space) {
        long durable = all.committer.durableLsn();
        return byKey.values().stream()
                .filter(prepared ->
                        prepared.isIn(space) && prepared.preparedLsn <= durable && prepared.outcomeLsn > durable)
                .sorted(Comparator.comparing(prepared -> prepared.key, Keys.ORDER))
                .toList();
    }

    Prepared draft(
            Prepared.Space space, byte[] id, byte[] family, WriteSet writes, List<byte[]> locked, ReadSet reads) {
        if (id.length == 0 || id.length > MAX_ID_BYTES) {
            throw new IllegalArgumentException("An id must have 1 to " + MAX_ID_BYTES + " bytes, but has " + id.length);
        }
        byte[] key = Keys.of(Keys.PREPARED, space.tag, id);
        return new Prepared(this, key, PreparedState.encodePut(key, clock.now(), family, writes, locked, reads));
    }

    void checkUnused(Prepared draft) {
        if (byKey.containsKey(ByteBuffer.wrap(draft.key))) {
            throw new IllegalArgumentException("There is already a " + draft + "; resolve it, or use another id");
        }
    }

    /** Under the commit lock. */
    void add(Prepared prepared, long lsn) {
        prepared.preparedLsn = lsn;
        byKey.put(ByteBuffer.wrap(prepared.key), prepared);
        all.locks.add(prepared.claims);
    }

    void resolve(Prepared prepared, boolean commit, byte @Nullable [] mark) {
        all.committer.checkWritable("resolve a prepared transaction");
        long start = all.counters.start();
        AtomicBoolean won = new AtomicBoolean();
        all.committer.commit(new Commit(prepared.outcome(commit, mark), Keys.EMPTY, -prepared.reservation()) {
            @Override
            boolean isNeeded() {
                return prepared.outcomeLsn == Long.MAX_VALUE;
            }

            @Override
            void applied(long lsn, LockTable locks) {
                prepared.outcomeLsn = lsn;
                locks.remove(prepared.claims);
                won.set(true);
            }
        });
        byKey.remove(ByteBuffer.wrap(prepared.key), prepared);
        if (!won.get()) {
            throw new IllegalStateException("The " + prepared + " was already committed or rolled back");
        }
        if (commit) {
            all.counters.committed(start);
        }
    }

    /** Returns the marks that outcomes have left, by id. */
    public List<Map.Entry<byte[], byte[]>> marks() {
        List<Map.Entry<byte[], byte[]>> marks = new ArrayList<>();
        try (Scan scan = all.views.scan(KeyRange.ofTable(Keys.MARKS), Direction.FORWARD)) {
            while (scan.next()) {
                marks.add(Map.entry(scan.userKey(), scan.value()));
            }
        }
        // A deferred commit may have made one visible early.
        all.committer.settle(all.views.visible());
        return marks;
    }

    public void forget(byte[] id) {
        all.committer.checkWritable("forget an outcome");
        byte[] key = Keys.of(Keys.MARKS, id);
        ByteBuffer record = Batch.allocate(Batch.deleteBytes(key));
        Batch.delete(record, key);
        all.committer.commit(new Commit(record.array()));
    }
}
