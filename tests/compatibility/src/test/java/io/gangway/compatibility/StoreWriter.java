package io.gangway.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gangway.Codecs;
import io.gangway.Options;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.checkpoint.policy.SweepPolicy;
import io.gangway.engine.common.Sizes;
import io.gangway.io.Clock;
import io.gangway.io.Environment;
import io.gangway.twophase.ResourceManager;
import io.gangway.twophase.XaConnection;
import java.nio.file.Path;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** Fills a store with one of everything that the format can hold. {@link StoreFixturesTest} says what must come out. */
final class StoreWriter {
    /** The usual sizes, except that each checkpoint spills all that it may into a run, and sweeps only a few pages. */
    private static final Sizes SPILLING = new Sizes(
            Sizes.DEFAULT.pageFileBytes(),
            Sizes.DEFAULT.roundBytes(),
            Sizes.DEFAULT.smallestSliceBytes(),
            Sizes.DEFAULT.largestSliceBytes(),
            Sizes.DEFAULT.writeBytes(),
            Sizes.DEFAULT.openPageFiles(),
            Sizes.DEFAULT.retainedBytes(),
            Sizes.DEFAULT.youngNanos(),
            4096,
            Sizes.DEFAULT.archiveFileBytes(),
            new SweepPolicy(0, 0, 1000, 16));

    /** Without background threads, nothing merges the runs or removes an expired key. */
    private static final Environment WITHOUT_THREADS = new Environment(Environment.SYSTEM.disk(), Clock.SYSTEM, false);

    private final Store store;

    private StoreWriter(Store store) {
        this.store = store;
    }

    /** Returns the store, still open, with the late phase in its log only. */
    static Store write(Path directory) throws XAException {
        Store store = TestStores.open(
                directory, Options.builder().writeBufferBytes(64 << 20).build(), WITHOUT_THREADS, SPILLING);
        StoreWriter writer = new StoreWriter(store);
        writer.writePhase("early");
        writer.writeWhatWillChange();
        writer.writeRows("layered");
        store.checkpoint();
        writer.writeRuns();

        long checkpoints = store.stats().checkpoints();
        writer.writePhase("late");
        writer.change();
        if (store.stats().checkpoints() != checkpoints) {
            throw new IllegalStateException("A checkpoint took the late phase out of the log");
        }
        return store;
    }

    private void writePhase(String phase) throws XAException {
        Sample.ALL.forEach(sample -> writeSample(phase, sample));
        writeLarge(phase);
        writeRows(phase + "-rows");
        store.update(tx -> tx.deleteRange(rows(phase + "-rows"), Range.between(100, 200)));
        store.put(strings(phase + "-dropped"), "key", "gone");
        store.dropTable(phase + "-dropped");
        store.put(store.unloggedTable(phase + "-unlogged", Codecs.STRING, Codecs.STRING), "key", "kept by a close");
        writePrepared(phase);
        writeBranches(phase);
        writeLifetimes(phase);
        store.sequence(phase).next();
    }

    /** Lays two runs over a table in the tree, with every kind of entry that a run can have. */
    private void writeRuns() {
        Table<Integer, String> table = rows("layered");
        store.update(tx -> {
            for (int i = 0; i < Content.ROWS; i += 10) {
                tx.put(table, i, "older run");
                tx.delete(table, i + 1);
            }
            tx.put(table, 2002, Content.LONG_TEXT, Content.DEADLINE);
            tx.put(table, 2003, "expired", Content.PAST);
        });
        store.checkpoint();
        store.update(tx -> {
            for (int i = 0; i < Content.ROWS; i += 20) {
                tx.put(table, i, "newer run");
            }
            tx.put(table, 2001, "put again");
            tx.delete(table, 2010);
            tx.deleteRange(table, Range.between(2500, 2600));
        });
        store.checkpoint();
    }

    private void writeLifetimes(String phase) {
        Table<Integer, byte[]> table = store.table(phase + "-lifetimes", Codecs.INT, Codecs.BYTES);
        store.update(
                tx -> List.of(0, 4097).forEach(size -> tx.put(table, size, Content.pattern(size), Content.DEADLINE)));
    }

    private <T> void writeSample(String phase, Sample<T> sample) {
        Table<T, T> table = store.table(phase + "-" + sample.name(), sample.codec(), sample.codec());
        store.update(tx -> sample.values().forEach(encoded -> tx.put(table, encoded.value(), encoded.value())));
    }

    private void writeLarge(String phase) {
        Table<Integer, byte[]> values = store.table(phase + "-large", Codecs.INT, Codecs.BYTES);
        Content.VALUE_SIZES.forEach(size -> store.put(values, size, Content.pattern(size)));
        store.put(store.table(phase + "-long-key"), Content.LONGEST_KEY, new byte[] {1});
    }

    private void writeRows(String name) {
        Table<Integer, String> table = rows(name);
        store.update(tx -> {
            for (int i = 0; i < Content.ROWS; i++) {
                tx.put(table, i, "row " + i);
            }
        });
    }

    private void writePrepared(String phase) {
        Table<String, String> table = strings(phase + "-prepared");
        for (String key : new String[] {"cleared", "deleted", "locked", "read"}) {
            store.put(table, key, "old");
        }
        Transaction tx = store.begin();
        tx.getForUpdate(table, "locked");
        tx.get(table, "read");
        tx.first(table, Range.prefix("scanned"));
        tx.deleteRange(table, Range.prefix("c"));
        tx.delete(table, "deleted");
        tx.put(table, "written", "new");
        tx.prepare(phase.getBytes(UTF_8));
    }

    private void writeBranches(String phase) throws XAException {
        Table<String, String> table = strings(phase + "-xa");
        ResourceManager manager = ResourceManager.of(store);
        for (String name : new String[] {"prepared", "committed", "rolled back"}) {
            try (XaConnection connection = manager.connect()) {
                Xid xid = Content.xid(phase, name);
                connection.xaResource().start(xid, XAResource.TMNOFLAGS);
                connection.put(table, name, "new");
                connection.xaResource().end(xid, XAResource.TMSUCCESS);
                connection.xaResource().prepare(xid);
            }
        }
        manager.forceCommit(Content.xid(phase, "committed"), "the database committed ✓");
        manager.forceRollback(Content.xid(phase, "rolled back"), "the manager's log is lost");
    }

    private void writeWhatWillChange() {
        writeRows("changed");
        store.put(strings("recreated"), "old", "gone");
        Transaction tx = store.begin();
        tx.put(strings("decided"), "key", "committed late");
        tx.prepare(new byte[] {0});
    }

    /** Changes, through the log, what the tree holds. */
    private void change() {
        Table<Integer, String> table = rows("changed");
        store.put(table, 0, "replaced");
        store.delete(table, 1);
        store.update(tx -> tx.deleteRange(table, Range.between(3, Content.ROWS - 1)));
        store.put(table, 500, "after the range delete");
        store.dropTable("recreated");
        store.put(strings("recreated"), "new", "kept");
        store.prepared().stream().filter(tx -> tx.id()[0] == 0).forEach(tx -> tx.commit());
    }

    private Table<Integer, String> rows(String name) {
        return store.table(name, Codecs.INT, Codecs.STRING);
    }

    private Table<String, String> strings(String name) {
        return store.table(name, Codecs.STRING, Codecs.STRING);
    }
}
