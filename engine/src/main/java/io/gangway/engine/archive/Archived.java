package io.gangway.engine.archive;

import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.Settings;
import io.gangway.engine.page.Identity;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.record.TableEntry;
import io.gangway.wal.core.Log;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The store that is archived. Thread-safe.
 *
 * @param settings not confined to the store's directory
 * @param rootFile the file whose owner the archive gets
 */
public record Archived(Settings settings, Path rootFile, Log log, PageStore pages, Supplier<List<TableEntry>> tables) {
    Path archive() {
        return Objects.requireNonNull(settings.archive());
    }

    UUID id() {
        Identity identity = pages.identity();
        return identity == null ? new UUID(0, 0) : identity.store();
    }

    /**
     * Returns the header of a file that begins after a point. It lists the tables of that moment beside the present
     * ones, since some may have been dropped while the archiver was behind.
     */
    FileHeader headerAfter(HistoryPoint point, long standIn, List<TableEntry> tablesThen) {
        return new FileHeader(
                id(),
                log.salt(),
                point,
                standIn,
                Stream.concat(tablesThen.stream(), tables.get().stream())
                        .distinct()
                        .toList());
    }
}
