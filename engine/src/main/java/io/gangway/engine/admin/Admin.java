package io.gangway.engine.admin;

import io.gangway.Store;
import io.gangway.engine.Engine;
import io.gangway.engine.StoreDirectory;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.Keys;
import io.gangway.engine.page.Identity;
import io.gangway.engine.page.Root;
import io.gangway.engine.spi.Monitor;
import io.gangway.engine.spi.Operations;
import io.gangway.engine.state.TableInfo;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.io.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What operators and their tools can do with an open store, beyond the public API. Thread-safe. */
public final class Admin {
    /** The most bytes that a user's key may have. */
    public static final int MAX_KEY_BYTES = Keys.MAX_USER_KEY_BYTES;

    /**
     * A store's figures at one moment.
     *
     * @param prepared how many transactions are in doubt, XA's too
     * @param storeId null in format version 1
     * @param runDepth the most runs that lie over one key
     * @param origin the last commit of the backup that this store is, or began as; or null
     */
    public record Info(
            Path directory,
            int formatVersion,
            long lastLsn,
            long liveBytes,
            long pageFileBytes,
            long logFileBytes,
            int prepared,
            @Nullable UUID storeId,
            int runs,
            int runDepth,
            long runBytes,
            @Nullable Origin origin) {}

    /** A commit of the store that a backup was taken from. Its time is null if format version 1 logged it. */
    public record Origin(long position, @Nullable Instant time) {}

    private final Engine engine;

    public Admin(Engine engine) {
        this.engine = engine;
    }

    public static Admin of(Store store) {
        return ((Administered) store).admin();
    }

    /** Says whether a directory is known to lack a store's root, so that opening it would create a store or fail. */
    public static boolean lacksStore(Path directory) {
        return lacksStore(Environment.SYSTEM.disk(), directory);
    }

    static boolean lacksStore(Disk disk, Path directory) {
        try {
            return !disk.listContent(directory).contains(StoreDirectory.ROOT);
        } catch (IOException e) {
            return false;
        }
    }

    /** Quotes a user's text as the store's own messages do, so that it cannot forge a line or drive a terminal. */
    public static String quote(Object text) {
        return Text.quote(text);
    }

    public Info info() {
        Identity identity = engine.pages().identity();
        Identity.Origin origin = identity == null ? null : identity.origin();
        Monitor monitor = monitor();
        return new Info(
                engine.settings().name(),
                identity == null ? 1 : Root.FORMAT_VERSION,
                engine.state().marks().applied(),
                engine.pages().liveBytes(),
                engine.pages().fileBytes(),
                engine.log().fileBytes(),
                engine.state().prepared().inDoubt().size(),
                identity == null ? null : identity.store(),
                monitor.runs(),
                monitor.runDepth(),
                monitor.runBytes(),
                origin == null
                        ? null
                        : new Origin(
                                origin.position(),
                                origin.timeMicros() == 0 ? null : Deadline.toInstant(origin.timeMicros())));
    }

    /** Returns the tables, in the order of their names. */
    public List<TableSummary> tables() {
        return engine.state().catalog().durableTables().stream()
                .map(table -> TableSummary.of(table.entry()))
                .sorted(Comparator.comparing(TableSummary::name))
                .toList();
    }

    /** Returns a table, or null if there is none of that name. */
    public @Nullable TableSummary table(String name) {
        TableInfo table = engine.state().catalog().find(name);
        return table == null || !engine.state().catalog().isDurable(table) ? null : TableSummary.of(table.entry());
    }

    /** Returns the first number that each sequence has not reserved, by name. */
    public SortedMap<String, Long> sequences() {
        return engine.sequences().limits();
    }

    /** Durably makes a sequence, whose name {@link Store#sequence} takes, give no number below this one. */
    public void skipSequenceTo(String name, long number) {
        engine.sequences().skipTo(name, number);
    }

    /** Returns what the store's MXBean offers beyond its figures. */
    public Operations operations() {
        return new RemoteOperations(engine, this);
    }

    /** Returns the figures that the meters show, for the benchmarks. */
    public Monitor monitor() {
        return engine.monitor();
    }

    /** Returns the last commit that the backup holds. */
    public Origin backup(Path target) {
        engine.catchUp();
        AtomicReference<HistoryPoint> last = new AtomicReference<>(HistoryPoint.START);
        engine.whileOpen(() -> last.set(Backup.write(engine, target.toAbsolutePath())));
        HistoryPoint point = Objects.requireNonNull(last.get());
        return new Origin(point.lsn(), point.time());
    }

    public void verify() {
        engine.whileOpen(() -> Verifier.verify(engine));
    }
}
