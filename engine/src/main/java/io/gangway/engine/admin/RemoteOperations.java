package io.gangway.engine.admin;

import io.gangway.StoreException;
import io.gangway.StoreMXBean;
import io.gangway.engine.Engine;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.spi.Operations;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.Scan;
import io.gangway.io.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Carries out what comes through a store's MXBean. Thread-safe. */
record RemoteOperations(Engine engine, Admin admin) implements Operations {
    /** Bounds what one read keeps on the heap of the store's process, but for its last entry. */
    private static final int MAX_READ_BYTES = 1 << 20;

    private static final int MAX_READ_ENTRIES = 4096;

    private record Described(
            String getName,
            int getKeyCodec,
            int getValueCodec,
            boolean isUnlogged,
            long getEstimatedKeys,
            long getEstimatedBytes)
            implements StoreMXBean.TableInfo {}

    private record Reached(long getPosition, @Nullable String getTime) implements StoreMXBean.BackupInfo {
        Reached(Admin.Origin origin) {
            this(origin.position(), Objects.toString(origin.time(), null));
        }
    }

    @Override
    public int getFormatVersion() {
        return admin.info().formatVersion();
    }

    @Override
    public @Nullable String getStoreId() {
        return Objects.toString(admin.info().storeId(), null);
    }

    @Override
    public StoreMXBean.@Nullable BackupInfo getOrigin() {
        Admin.Origin origin = admin.info().origin();
        return origin == null ? null : new Reached(origin);
    }

    @Override
    public long getMaintainedBytes() {
        return engine.maintainedBytes();
    }

    @Override
    public List<StoreMXBean.TableInfo> tables() {
        return admin.tables().stream().map(this::describe).toList();
    }

    @Override
    public StoreMXBean.@Nullable TableInfo table(String name) {
        TableSummary table = admin.table(name);
        return table == null ? null : describe(table);
    }

    private StoreMXBean.TableInfo describe(TableSummary table) {
        return call(() -> {
            try (Pin pin = engine.state().views().pin(Pin.Use.MAINTENANCE)) {
                Pin.Size size = pin.estimate(KeyRange.ofTable(table.id()));
                return new Described(
                        table.name(),
                        table.keyCodec(),
                        table.valueCodec(),
                        table.unlogged(),
                        size.keys(),
                        size.bytes());
            }
        });
    }

    @Override
    public StoreMXBean.BackupInfo backup(String directory) {
        if (!Path.of(directory).isAbsolute()) {
            throw new IllegalArgumentException(Text.quote(directory) + " is not an absolute path");
        }
        return call(() -> new Reached(admin.backup(Path.of(directory))));
    }

    @Override
    public void verify() {
        run(admin::verify);
    }

    @Override
    public void compact() {
        run(engine::compact);
    }

    @Override
    public byte[][] read(String name, byte[] from, byte @Nullable [] before, boolean reverse, int limit) {
        if (!engine.settings().inspectable()) {
            throw new SecurityException(
                    "The store was not opened inspectable, so JMX may not read its keys and values");
        }
        TableSummary table = admin.table(name);
        if (table == null) {
            throw new IllegalArgumentException("There is no table " + Text.quote(name));
        }
        byte[] upper = before == null ? KeyRange.ofTable(table.id()).upper() : Keys.of(table.id(), before);
        KeyRange range = new KeyRange(Keys.of(table.id(), from), upper);
        return call(
                () -> read(range, reverse ? Direction.REVERSE : Direction.FORWARD, Math.min(limit, MAX_READ_ENTRIES)));
    }

    private byte[][] read(KeyRange range, Direction direction, int limit) {
        List<byte[]> found = new ArrayList<>();
        try (Scan scan = engine.state().views().scan(range, direction)) {
            for (long bytes = 0; found.size() < 2 * limit && bytes < MAX_READ_BYTES && scan.next(); ) {
                byte[] key = scan.userKey();
                byte[] value = scan.value();
                Collections.addAll(found, key, value);
                bytes += key.length + value.length;
            }
        }
        return found.toArray(byte[][]::new);
    }

    private static void run(Runnable work) {
        call(() -> {
            work.run();
            return true;
        });
    }

    /** The cause is left out, since a console could not read an exception of Gangway's own. */
    private static <T> T call(Supplier<T> work) {
        try {
            return work.get();
        } catch (StoreException e) {
            throw new IllegalStateException(e.toString());
        }
    }
}
