package io.gangway;

import io.gangway.engine.Backend;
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
import io.gangway.engine.tx.Txn;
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

    private final Attachments attachments = new Attachments();

    private final @Nullable TemporaryDirectory temporary;

    TypedStore(Backend backend, @Nullable TemporaryDirectory temporary) {
        super(backend, backend.reads());
        this.temporary = temporary;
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
        TypedStore store = new TypedStore(new Backend.Single(Engine.open(settings)), temporary);
        try {
            store.attachments.get(
                    Monitoring.class,
                    () -> Monitoring.start(store.monitor(), store.admin().operations(), settings.environment()));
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
        return TableHandle.open(backend, name, false, keys, values);
    }

    @Override
    public <K, V> Table<K, V> unloggedTable(String name, Codec<K> keys, Codec<V> values) {
        return TableHandle.open(backend, name, true, keys, values);
    }

    @Override
    public SortedSet<String> tableNames() {
        SortedSet<String> names = new TreeSet<>();
        latest(engine -> engine.state().catalog().durableTables()).forEach(table -> names.add(table.name()));
        return Collections.unmodifiableSortedSet(names);
    }

    @Override
    public void dropTable(String name) {
        Objects.requireNonNull(name, "name");
        catchUp();
        backend.run(engine -> engine.tables().drop(name));
    }

    @Override
    public <K, V> void put(Table<K, V> table, K key, V value) {
        TableHandle<K, V> handle = TableHandle.of(table, backend);
        write(handle, handle.storedKey(key), handle.storedValue(value), Deadline.NONE);
    }

    @Override
    public <K, V> void put(Table<K, V> table, K key, V value, Duration lifetime) {
        TableHandle<K, V> handle = TableHandle.of(table, backend);
        write(handle, handle.storedKey(key), handle.storedValue(value), deadlineOf(lifetime));
    }

    @Override
    public <K, V> void delete(Table<K, V> table, K key) {
        TableHandle<K, V> handle = TableHandle.of(table, backend);
        write(handle, handle.storedKey(key), Layer.DELETED, Deadline.NONE);
    }

    private void write(TableHandle<?, ?> table, byte[] key, byte[] value, long deadline) {
        backend.run(engine -> engine.transactions().write(table.info(), key, value, deadline));
    }

    /** Runs work on the open store, with every commit that has returned. */
    private <T> T latest(Function<Engine, T> work) {
        return backend.callLatest(engine -> {
            engine.checkOpen();
            return work.apply(engine);
        });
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
        return backend.call(engine ->
                engine.retryLoop().run(durability, txn -> work.apply(new TypedWrites(backend, txn))));
    }

    @Override
    public Sequence sequence(String name) {
        return backend.sequence(TableHandle.checkName("A sequence's name", name));
    }

    @Override
    public <K, V> CompletableFuture<Void> watch(Table<K, V> table, Range<K> range) {
        TableHandle<K, V> handle = TableHandle.of(table, backend);
        backend.checkOpen();
        KeyRange keys = Objects.requireNonNull(range, "range").in(handle);
        return backend.call(engine -> engine.state().watch(handle.info(), keys));
    }

    @Override
    public <K, V> Estimate estimate(Table<K, V> table, Range<K> range) {
        KeyRange keys = Objects.requireNonNull(range, "range").in(TableHandle.of(table, backend));
        return latest(engine -> {
            try (Pin pin = engine.state().views().pin(Pin.Use.MAINTENANCE)) {
                Pin.Size size = pin.estimate(keys);
                return new Size(size.keys(), size.bytes());
            }
        });
    }

    @Override
    public <K, V> ConcurrentNavigableMap<K, V> asMap(Table<K, V> table) {
        TableHandle<K, V> handle = TableHandle.of(table, backend);
        backend.checkOpen();
        return new TableMap<>(new TablePart<>(handle, handle.allKeys()), Direction.FORWARD);
    }

    @Override
    public Snapshot snapshot() {
        return new TypedSnapshot(
                backend, latest(engine -> SnapshotReads.of(engine.state().views())));
    }

    @Override
    public Transaction begin() {
        return begin(Isolation.SERIALIZABLE);
    }

    @Override
    public Transaction begin(Isolation isolation) {
        boolean serializable = Objects.requireNonNull(isolation, "isolation") == Isolation.SERIALIZABLE;
        return begin(serializable, Keys.EMPTY, PreparedId.Space.USER);
    }

    private TypedTransaction begin(boolean serializable, byte[] globalId, PreparedId.Space space) {
        Txn txn = backend.callLatest(engine -> engine.transactions().begin(serializable, globalId));
        return new TypedTransaction(backend, txn, space);
    }

    @Override
    public List<PreparedTransaction> prepared() {
        catchUp();
        return List.copyOf(inDoubt(PreparedId.Space.USER));
    }

    private List<PreparedBranch> inDoubt(PreparedId.Space space) {
        backend.checkOpen();
        return backend.engine().prepared().inDoubt(space).stream()
                .map(handle -> backend.lasting(space, handle))
                .toList();
    }

    @Override
    public void sync() {
        catchUp();
        backend.run(engine -> engine.transactions().sync());
    }

    @Override
    public void checkpoint() {
        backend.run(Engine::checkpoint);
    }

    @Override
    public void compact() {
        backend.run(Engine::compact);
    }

    @Override
    public void backup(Path emptyDirectory) {
        admin().backup(Objects.requireNonNull(emptyDirectory, "emptyDirectory"));
    }

    @Override
    public void verify() {
        backend.run(engine -> new Admin(engine).verify());
    }

    @Override
    public Stats stats() {
        backend.checkOpen();
        Monitor monitor = monitor();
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
                backend.close();
            } else {
                discard(temporary);
            }
        }
    }

    private void discard(TemporaryDirectory directory) {
        try {
            backend.engine().discard();
        } finally {
            directory.delete();
        }
    }

    @Override
    public Path directory() {
        return backend.engine().settings().name();
    }

    @Override
    public @Nullable MeterRegistry meterRegistry() {
        return backend.engine().settings().meterRegistry();
    }

    @Override
    public BranchTransaction beginBranch(byte[] globalId) {
        return begin(true, globalId.clone(), PreparedId.Space.XA);
    }

    @Override
    public List<PreparedBranch> preparedBranches() {
        return inDoubt(PreparedId.Space.XA);
    }

    @Override
    public @Nullable PreparedBranch preparedBranch(byte[] id) {
        PreparedBranch found = backend.engine().prepared().find(new PreparedId(PreparedId.Space.XA, id));
        return found == null ? null : backend.lasting(PreparedId.Space.XA, found);
    }

    @Override
    public boolean isShared() {
        return backend.engine().committer().cluster() != null;
    }

    @Override
    public void catchUp() {
        backend.engine().catchUp();
    }

    @Override
    public List<Map.Entry<byte[], byte[]>> heuristics() {
        return backend.call(engine -> engine.prepared().heuristics());
    }

    @Override
    public void forget(byte[] id) {
        backend.run(engine -> engine.prepared().forget(id));
    }

    @Override
    public void checkUsable() {
        backend.run(Engine::checkUsable);
    }

    @Override
    public boolean isDiskFull() {
        return monitor().diskFull();
    }

    @Override
    public Protection protection() {
        return monitor().protection();
    }

    @Override
    public <T extends AutoCloseable> T attachment(Class<T> type, Supplier<T> factory) {
        return attachments.get(type, factory);
    }

    @Override
    public Admin admin() {
        return new Admin(backend.engine());
    }

    private Monitor monitor() {
        return backend.engine().monitor();
    }

    @Override
    public String toString() {
        return "store " + Text.quote(directory());
    }
}
