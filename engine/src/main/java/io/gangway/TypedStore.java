package io.gangway;

import io.gangway.engine.Engine;
import io.gangway.engine.admin.Admin;
import io.gangway.engine.admin.Administered;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Errors;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.Settings;
import io.gangway.engine.common.Sizes;
import io.gangway.engine.metrics.Monitoring;
import io.gangway.engine.record.PreparedId;
import io.gangway.engine.spi.BranchStore;
import io.gangway.engine.spi.BranchTransaction;
import io.gangway.engine.spi.Monitor;
import io.gangway.engine.spi.PreparedBranch;
import io.gangway.engine.spi.Protection;
import io.gangway.engine.tx.Transactions;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.SnapshotReads;
import io.gangway.io.Environment;
import io.gangway.io.TemporaryDirectory;
import io.gangway.io.Text;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link Store}: checks arguments, applies codecs, and leaves the rest to the {@link Engine}. Thread-safe. */
final class TypedStore extends TypedReads implements Store, BranchStore, Administered {
    private record Figures(
            long commits,
            long logFlushes,
            long checkpoints,
            long liveBytes,
            long fileBytes,
            long position,
            long archivedPosition)
            implements Stats {}

    private record Size(long keys, long bytes) implements Estimate {}

    private final Transactions transactions;
    private final Monitor monitor;
    private final Admin admin;
    private final Attachments attachments = new Attachments();

    private final @Nullable TemporaryDirectory temporary;

    private TypedStore(Engine engine, @Nullable TemporaryDirectory temporary) {
        super(engine, engine.state().views());
        this.temporary = temporary;
        this.admin = new Admin(engine);
        this.transactions = engine.transactions();
        this.monitor = engine.monitor();
    }

    static TypedStore open(Path directory, Options options, Environment environment, Sizes sizes) {
        Objects.requireNonNull(directory, "directory");
        return open(Objects.requireNonNull(options, "options").settings(directory, environment, sizes), null);
    }

    static TypedStore openTemporary(Options options) {
        Options creating = Objects.requireNonNull(options, "options").forTemporaryStore();
        TemporaryDirectory directory;
        try {
            directory = TemporaryDirectory.create();
        } catch (IOException e) {
            throw Errors.of(e);
        }
        try {
            return open(creating.settings(directory.path(), TemporaryDirectory.ENVIRONMENT, Sizes.DEFAULT), directory);
        } catch (RuntimeException | Error e) {
            directory.delete();
            throw e;
        }
    }

    private static TypedStore open(Settings settings, @Nullable TemporaryDirectory temporary) {
        TypedStore store = new TypedStore(Engine.open(settings), temporary);
        try {
            store.attachments.get(
                    Monitoring.class,
                    () -> Monitoring.start(store.monitor, store.admin.operations(), settings.environment()));
            return store;
        } catch (RuntimeException | Error e) {
            store.close();
            throw e;
        }
    }

    @Override
    public Table<byte[], byte[]> table(String name) {
        return table(name, Codecs.BYTES, Codecs.BYTES);
    }

    @Override
    public <K, V> Table<K, V> table(String name, Codec<K> keys, Codec<V> values) {
        return TableHandle.open(engine, name, false, keys, values);
    }

    @Override
    public <K, V> Table<K, V> unloggedTable(String name, Codec<K> keys, Codec<V> values) {
        return TableHandle.open(engine, name, true, keys, values);
    }

    @Override
    public SortedSet<String> tableNames() {
        engine.checkOpen();
        SortedSet<String> names = new TreeSet<>();
        engine.state().catalog().durableTables().forEach(table -> names.add(table.name()));
        return Collections.unmodifiableSortedSet(names);
    }

    @Override
    public void dropTable(String name) {
        engine.tables().drop(Objects.requireNonNull(name, "name"));
    }

    @Override
    public <K, V> void put(Table<K, V> table, K key, V value) {
        TableHandle<K, V> handle = TableHandle.of(table, engine);
        transactions.write(handle.info(), handle.storedKey(key), handle.storedValue(value), Deadline.NONE);
    }

    @Override
    public <K, V> void put(Table<K, V> table, K key, V value, Duration lifetime) {
        TableHandle<K, V> handle = TableHandle.of(table, engine);
        transactions.write(handle.info(), handle.storedKey(key), handle.storedValue(value), deadlineOf(lifetime));
    }

    @Override
    public <K, V> void delete(Table<K, V> table, K key) {
        TableHandle<K, V> handle = TableHandle.of(table, engine);
        transactions.write(handle.info(), handle.storedKey(key), Layer.DELETED, Deadline.NONE);
    }

    @Override
    public void update(Consumer<WriteAccess> work) {
        update(Durability.SYNC, work);
    }

    @Override
    public <T extends @Nullable Object> T compute(Function<WriteAccess, T> work) {
        return compute(Durability.SYNC, work);
    }

    @Override
    public void update(Durability durability, Consumer<WriteAccess> work) {
        Objects.requireNonNull(work, "work");
        compute(durability, writes -> {
            work.accept(writes);
            return true;
        });
    }

    @Override
    public <T extends @Nullable Object> T compute(Durability durability, Function<WriteAccess, T> work) {
        Objects.requireNonNull(durability, "durability");
        Objects.requireNonNull(work, "work");
        return engine.retryLoop().run(durability, txn -> work.apply(new TypedWrites(engine, txn)));
    }

    @Override
    public Sequence sequence(String name) {
        return engine.sequences().get(TableHandle.checkName("A sequence's name", name));
    }

    @Override
    public <K, V> CompletableFuture<Void> watch(Table<K, V> table, Range<K> range) {
        TableHandle<K, V> handle = TableHandle.of(table, engine);
        engine.checkOpen();
        return engine.state()
                .watch(handle.info(), Objects.requireNonNull(range, "range").in(handle));
    }

    @Override
    public <K, V> Estimate estimate(Table<K, V> table, Range<K> range) {
        KeyRange keys = Objects.requireNonNull(range, "range").in(TableHandle.of(table, engine));
        try (Pin pin = engine.state().views().pin(Pin.Use.MAINTENANCE)) {
            Pin.Size size = pin.estimate(keys);
            return new Size(size.keys(), size.bytes());
        }
    }

    @Override
    public <K, V> ConcurrentNavigableMap<K, V> asMap(Table<K, V> table) {
        TableHandle<K, V> handle = TableHandle.of(table, engine);
        engine.checkOpen();
        return new TableMap<>(new TablePart<>(handle, handle.allKeys()), Direction.FORWARD);
    }

    @Override
    public Snapshot snapshot() {
        engine.checkOpen();
        return new TypedSnapshot(engine, SnapshotReads.of(engine.state().views()));
    }

    @Override
    public Transaction begin() {
        return begin(Isolation.SERIALIZABLE);
    }

    @Override
    public Transaction begin(Isolation isolation) {
        boolean serializable = Objects.requireNonNull(isolation, "isolation") == Isolation.SERIALIZABLE;
        return new TypedTransaction(engine, transactions.begin(serializable, Keys.EMPTY), PreparedId.Space.USER);
    }

    @Override
    public List<PreparedTransaction> prepared() {
        engine.checkOpen();
        return List.copyOf(engine.prepared().inDoubt(PreparedId.Space.USER));
    }

    @Override
    public void sync() {
        transactions.sync();
    }

    @Override
    public void checkpoint() {
        engine.checkpoint();
    }

    @Override
    public void compact() {
        engine.compact();
    }

    @Override
    public void backup(Path emptyDirectory) {
        admin.backup(Objects.requireNonNull(emptyDirectory, "emptyDirectory"));
    }

    @Override
    public void verify() {
        admin.verify();
    }

    @Override
    public Stats stats() {
        engine.checkOpen();
        long archived = monitor.protection().archivedPosition();
        long position = monitor.position();
        return new Figures(
                monitor.commits(),
                monitor.logFlushes(),
                monitor.checkpoints(),
                monitor.liveBytes(),
                monitor.pageFileBytes(),
                position,
                Math.min(archived, position));
    }

    @Override
    public void close() {
        try {
            attachments.close();
        } finally {
            if (temporary == null) {
                engine.close();
            } else {
                discard(temporary);
            }
        }
    }

    private void discard(TemporaryDirectory directory) {
        try {
            engine.discard();
        } finally {
            directory.delete();
        }
    }

    @Override
    public Path directory() {
        return monitor.directory();
    }

    @Override
    public @Nullable MeterRegistry meterRegistry() {
        return monitor.meterRegistry();
    }

    @Override
    public BranchTransaction beginBranch(byte[] globalId) {
        return new TypedTransaction(engine, transactions.begin(true, globalId.clone()), PreparedId.Space.XA);
    }

    @Override
    public List<PreparedBranch> preparedBranches() {
        engine.checkOpen();
        return engine.prepared().inDoubt(PreparedId.Space.XA);
    }

    @Override
    public List<Map.Entry<byte[], byte[]>> heuristics() {
        return engine.prepared().heuristics();
    }

    @Override
    public void forget(byte[] id) {
        engine.prepared().forget(id);
    }

    @Override
    public void checkUsable() {
        engine.checkUsable();
    }

    @Override
    public boolean isDiskFull() {
        return monitor.diskFull();
    }

    @Override
    public Protection protection() {
        return monitor.protection();
    }

    @Override
    public <T extends AutoCloseable> T attachment(Class<T> type, Supplier<T> factory) {
        return attachments.get(type, factory);
    }

    @Override
    public Admin admin() {
        return admin;
    }

    @Override
    public String toString() {
        return "store " + Text.quote(directory());
    }
}
