package io.gangway.testing;

import static io.gangway.testing.Bytes.MIB;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codecs;
import io.gangway.ConflictException;
import io.gangway.Cursor;
import io.gangway.Options;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.engine.common.Sizes;
import io.gangway.io.Call;
import io.gangway.io.Clock;
import io.gangway.io.Concurrently;
import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** A store with the smallest budgets and one table, on a simulated disk, with its real threads. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class StoreFixture {
    protected static final Path HOME = Path.of("/store").toAbsolutePath();
    protected static final String TABLE = "accounts";

    /** Lock waits outlast the test, so that none passes by timing out. */
    protected final Options.Builder options = smallest().lockTimeout(Duration.ofHours(1));

    protected SimulatedDisk disk = new SimulatedDisk();
    protected Sizes sizes = Sizes.DEFAULT;
    protected Store store;
    protected Table<String, Long> table;

    private CompletableFuture<Void> held = new CompletableFuture<>();
    private CompletableFuture<Void> released = new CompletableFuture<>();
    private long crashes;

    public static Options.Builder smallest() {
        return Options.builder().writeBufferBytes(MIB).cacheBytes(MIB).maxLogBytes(16 * MIB);
    }

    @BeforeEach
    protected void open() {
        store = openAt(HOME);
        table = store.table(TABLE, Codecs.STRING, Codecs.LONG);
    }

    @AfterEach
    @Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    protected void close() {
        release();
        store.close();
    }

    protected Store openAt(Path directory) {
        return TestStores.open(directory, options.build(), new Environment(disk, Clock.SYSTEM, true), sizes);
    }

    protected void reopen() {
        close();
        open();
    }

    /** Reopens with {@link #options}, which the caller has just changed. */
    protected void reopen(Options.Builder changed) {
        reopen();
    }

    /** Cuts the power, and leaves the store closed. */
    protected void cutPower() {
        SimulatedDisk survivor = disk.afterPowerCut(++crashes);
        close();
        disk = survivor;
    }

    protected void crash() {
        cutPower();
        open();
    }

    /** Blocks the calls that match, until {@link #release}. */
    protected void hold(Predicate<Call> match) {
        CompletableFuture<Void> reached = held = new CompletableFuture<>();
        CompletableFuture<Void> gate = released = new CompletableFuture<>();
        disk.faults().beforeEachCall(call -> {
            if (match.test(call)) {
                reached.complete(null);
                gate.join();
            }
        });
    }

    protected void holdFlushes() {
        hold(call -> call.is(Call.Kind.SYNC, ".log"));
    }

    protected void awaitHeldCall() {
        Concurrently.awaitThat(held::isDone);
    }

    protected void release() {
        released.complete(null);
    }

    protected void put(String key, long value) {
        store.put(table, key, value);
    }

    protected void putAll(String... keys) {
        store.update(tx -> Stream.of(keys).forEach(key -> tx.put(table, key, 0L)));
    }

    protected Long get(String key) {
        return store.get(table, key);
    }

    protected Map<String, Long> contents() {
        return store.scan(table, Range.all()).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Begins a transaction that has put 1 under a key. */
    protected Transaction writing(String key) {
        Transaction tx = store.begin();
        tx.put(table, key, 1L);
        return tx;
    }

    protected Transaction reading(String key) {
        Transaction tx = store.begin();
        tx.get(table, key);
        return tx;
    }

    protected Table<String, Long> scratch() {
        return store.unloggedTable("scratch", Codecs.STRING, Codecs.LONG);
    }

    protected long logBytes() {
        return bytesIn(HOME.resolve("log"), ".log");
    }

    protected long pageBytes() {
        return bytesIn(HOME, "pages-");
    }

    private long bytesIn(Path directory, String partOfName) {
        try {
            long bytes = 0;
            for (String name : disk.list(directory)) {
                bytes += name.contains(partOfName) ? sizeOf(directory.resolve(name)) : 0;
            }
            return bytes;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private long sizeOf(Path path) throws IOException {
        try (DiskFile file = disk.open(path, Disk.Mode.READ)) {
            return file.size();
        } catch (NoSuchFileException releasedMeanwhile) {
            return 0;
        }
    }

    protected static <K, V> List<K> keys(Cursor<K, V> cursor) {
        try (Stream<Map.Entry<K, V>> rest = cursor.stream()) {
            return rest.map(Map.Entry::getKey).toList();
        }
    }

    protected static AbstractThrowableAssert<?, ? extends Throwable> assertConflicts(ThrowingCallable call) {
        return assertThatThrownBy(call).isInstanceOf(ConflictException.class);
    }
}
