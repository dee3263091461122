package io.gangway.engine.spi;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How well a store would outlive its disk, at one moment.
 *
 * @param archive the directory that the last writable opening archives to, or null
 * @param archiveLag for how long a durable commit has been waiting for the archive at most, or zero
 * @param archiveFailure why the archive cannot be written, or null
 * @param backupAge since the last backup of the open store began, or null if none is known
 */
public record Protection(
        @Nullable String archive,
        long archivedPosition,
        Duration archiveLag,
        @Nullable String archiveFailure,
        @Nullable Duration backupAge) {}
