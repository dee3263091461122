package io.gangway.engine.page;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What a root remembers of the store's archive and backups.
 *
 * @param archive the absolute directory that the last writable opening archived to, or null
 * @param archiveComplete whether the store was then closed with every record in that archive
 * @param backupMicros when the last backup of the open store began, since 1970, or 0
 */
public record Safekeeping(@Nullable String archive, boolean archiveComplete, long backupMicros) {
    public static final Safekeeping NONE = new Safekeeping(null, false, 0);

    Safekeeping archivingTo(@Nullable Path directory) {
        return new Safekeeping(directory == null ? null : directory.toString(), false, backupMicros);
    }

    Safekeeping closed(boolean complete) {
        return new Safekeeping(archive, complete, backupMicros);
    }

    Safekeeping backedUpAt(long micros) {
        return new Safekeeping(archive, archiveComplete, Math.max(backupMicros, micros));
    }
}
