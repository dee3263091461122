package io.gangway.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codec;
import io.gangway.Codecs;
import io.gangway.ConflictException;
import io.gangway.Cursor;
import io.gangway.Durability;
import io.gangway.Isolation;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.ReadAccess;
import io.gangway.Snapshot;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.history.History.Event;
import io.gangway.testing.Seeds;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Concurrent transactions, with locks, prepares and checkpoints among them, judged by {@link History}. */
class HistoryTest extends StoreFixture {
    private static final int THREADS = 6;
    private static final int TRANSACTIONS = 400;
    private static final int HOT_KEYS = 8;
    private static final Codec<List<Long>> IDS = Codec.of(HistoryTest::encode, HistoryTest::decode);

    private final Queue<Event> committed = new ConcurrentLinkedQueue<>();
    private final AtomicLong ids = new AtomicLong();
    private Table<Integer, List<Long>> lists;
    private boolean hideReads;

    static LongStream seeds() {
        return Seeds.first(2);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void serializableHistoriesHaveNoAnomaly(long seed) {
        assertThat(History.anomalies(committed, run(seed, Isolation.SERIALIZABLE), false))
                .isEmpty();
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void snapshotHistoriesHaveWriteSkewAndNothingWorse(long seed) {
        Map<Integer, List<Long>> last = run(seed, Isolation.SNAPSHOT);
        assertThat(History.anomalies(committed, last, true)).isEmpty();
        assertThat(History.anomalies(committed, last, false))
                .singleElement()
                .asString()
                .startsWith("cycle");
    }

    @Test
    void theCheckerFailsWhenConflictDetectionCannotSeeTheReads() {
        hideReads = true;
        assertThat(History.anomalies(committed, run(1, Isolation.SERIALIZABLE), false))
                .anyMatch(anomaly -> anomaly.startsWith("lost"));
    }

    private Map<Integer, List<Long>> run(long seed, Isolation level) {
        lists = store.table("lists", Codecs.INT, IDS);
        Task.inParallel(THREADS, thread -> {
            Random random = new Random(seed * THREADS + thread);
            for (int i = 0; i < TRANSACTIONS; i++) {
                if (random.nextInt(100) == 0) {
                    store.checkpoint();
                }
                observe(random);
                transact(random, level);
            }
        });
        assertThat(committed).filteredOn(event -> !event.appends().isEmpty()).hasSizeGreaterThan(TRANSACTIONS / 4);
        store.sync();
        crash();
        Map<Integer, List<Long>> last = new HashMap<>();
        store.scan(store.table("lists", Codecs.INT, IDS), Range.all()).stream()
                .forEach(row -> last.put(row.getKey(), row.getValue()));
        return last;
    }

    private void observe(Random random) {
        try (Snapshot snapshot = store.snapshot()) {
            Event event = newEvent();
            scan(snapshot, key(random), random, event);
            committed.add(event);
        }
    }

    private void transact(Random random, Isolation level) {
        Event event = newEvent();
        try (Transaction tx = store.begin(level)) {
            ReadAccess reader = hideReads ? store : tx;
            for (int steps = 1 + random.nextInt(4); steps > 0; steps--) {
                int key = key(random);
                switch (random.nextInt(7)) {
                    case 5 -> take(tx, key, event);
                    case 6 -> readAndTakeBack(tx, key, reader, event);
                    case 0 -> scan(reader, key, random, event);
                    case 1 -> note(event, key, reader.get(lists, key));
                    case 2 -> append(tx, key, tx.getForUpdate(lists, key), event);
                    default -> append(tx, key, reader.get(lists, key), event);
                }
                Thread.yield();
            }
            if (finish(tx, random, event)) {
                committed.add(event);
            }
        } catch (ConflictException | CompletionException e) {
            assertThat(e instanceof CompletionException ? e.getCause() : e).isInstanceOf(ConflictException.class);
        }
    }

    private boolean finish(Transaction tx, Random random, Event event) {
        switch (random.nextInt(8)) {
            case 0 -> tx.commit(Durability.DEFERRED);
            case 1 -> tx.commitAsync().join();
            case 2, 3, 4 -> {
                PreparedTransaction prepared = tx.prepare(Codecs.LONG.encode(event.id()));
                Thread.yield();
                if (random.nextInt(4) == 0) {
                    prepared.rollback();
                    return false;
                }
                prepared.commit();
            }
            default -> tx.commit();
        }
        return true;
    }

    /** Reads four keys through a cursor, so that the absent ones are open to phantoms. */
    private void scan(ReadAccess reader, int from, Random random, Event event) {
        Range<Integer> range = Range.between(from, from + 4);
        Map<Integer, List<Long>> found = new HashMap<>();
        try (Cursor<Integer, List<Long>> cursor =
                random.nextBoolean() ? reader.scan(lists, range) : reader.scanReverse(lists, range)) {
            cursor.stream().forEach(row -> found.put(row.getKey(), row.getValue()));
        }
        IntStream.range(from, from + 4).forEach(key -> note(event, key, found.get(key)));
    }

    /** What a consumer passes over is no read, so only the entry that it gets is noted. */
    private void take(Transaction tx, int from, Event event) {
        Map.Entry<Integer, List<Long>> taken = tx.firstForUpdate(lists, Range.from(from));
        if (taken != null) {
            append(tx, taken.getKey(), taken.getValue(), event);
        }
    }

    private void readAndTakeBack(Transaction tx, int key, ReadAccess reader, Event event) {
        Transaction.Savepoint savepoint = tx.savepoint();
        note(event, key, reader.get(lists, key));
        tx.put(lists, key, List.of(-1L));
        savepoint.rollback();
    }

    private void append(Transaction tx, int key, List<Long> seen, Event event) {
        note(event, key, seen);
        if (event.appends().add(key)) {
            List<Long> longer = new ArrayList<>(event.reads().get(key));
            longer.add(event.id());
            tx.put(lists, key, longer);
        }
    }

    private void note(Event event, int key, List<Long> seen) {
        List<Long> others = new ArrayList<>(seen == null ? List.of() : seen);
        others.remove(event.id());
        List<Long> earlier = event.reads().putIfAbsent(key, others);
        if (earlier != null && !hideReads) {
            assertThat(others).as("a repeated read of key %d", key).isEqualTo(earlier);
        }
    }

    /** Picks from a window that moves on, so that keys are hot, lists are short, and new keys keep appearing. */
    private int key(Random random) {
        return (int) (ids.get() / 40) + random.nextInt(HOT_KEYS);
    }

    private Event newEvent() {
        return new Event(ids.incrementAndGet(), new HashMap<>(), new HashSet<>());
    }

    private static byte[] encode(List<Long> list) {
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * list.size());
        list.forEach(bytes::putLong);
        return bytes.array();
    }

    private static List<Long> decode(byte[] bytes) {
        long[] list = new long[bytes.length / Long.BYTES];
        ByteBuffer.wrap(bytes).asLongBuffer().get(list);
        return LongStream.of(list).boxed().toList();
    }
}
