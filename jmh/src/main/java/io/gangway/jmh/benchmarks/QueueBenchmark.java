package io.gangway.jmh.benchmarks;

import io.gangway.Codecs;
import io.gangway.Durability;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.data.Directories;
import io.gangway.jmh.data.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * One thread takes the head of a queue: it reads the first entry, deletes it and commits. The commit is deferred, or
 * the flush would hide the cost of finding the head. Refilling is not timed.
 */
@SuppressWarnings("NullAway.Init")
public class QueueBenchmark extends Defaults {
    private static final int LENGTH = 1000;

    /** What the queue has been through. */
    public enum History {
        /** Nothing: it is a new table at every refill. */
        FRESH,
        /** Entries were deleted soon after they were added, so the deletions cover the write buffer's entries. */
        FLOWING,
        /** A backlog reached the tree and was then deleted, so the deletions cover the tree's entries. */
        DRAINED
    }

    @Param
    public History history;

    @Param("1000000")
    public int deletes;

    private final byte[] message = new Dataset(1).randomValue();
    private Path directory;
    private Store store;
    private Table<Long, byte[]> queue;
    private long head;
    private long tail;

    @Setup
    public void open() throws IOException {
        directory = Workspace.fromProperty().newDirectory();
        store = Store.open(directory);
        queue = store.table("queue", Codecs.LONG, Codecs.BYTES);
        if (history == History.DRAINED) {
            while (tail < deletes) {
                add();
            }
            store.checkpoint();
        }
        while (history != History.FRESH && head < deletes) {
            if (head == tail) {
                add();
            }
            store.update(tx -> LongStream.range(head, head + LENGTH).forEach(key -> tx.delete(queue, key)));
            head += LENGTH;
        }
    }

    private void add() {
        store.update(tx -> LongStream.range(tail, tail + LENGTH).forEach(key -> tx.put(queue, key, message)));
        tail += LENGTH;
    }

    @Setup(Level.Invocation)
    public void refill() {
        if (history == History.FRESH) {
            store.dropTable("queue");
            queue = store.table("queue", Codecs.LONG, Codecs.BYTES);
        }
        add();
    }

    @Benchmark
    @OperationsPerInvocation(LENGTH)
    public void take() {
        for (; head < tail; head++) {
            try (Transaction tx = store.begin()) {
                Map.Entry<Long, byte[]> first = Objects.requireNonNull(tx.first(queue, Range.all()));
                if (first.getKey() != head) {
                    throw new IllegalStateException("The head is " + first.getKey() + ", not " + head);
                }
                tx.delete(queue, head);
                tx.commit(Durability.DEFERRED);
            }
        }
    }

    @TearDown
    public void close() throws IOException {
        store.close();
        Directories.delete(directory);
    }
}
