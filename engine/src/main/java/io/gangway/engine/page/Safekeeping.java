package io.gangway.engine.page;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What a root remembers of the store's archive and backups.
 *
 * @param archive the absolute directory that the last writable opening archived to, or null
 * @param home the {@link #markOf mark} of the store's own directory at that opening, which a copy does not match
 * @param acceptedStandIn the id of the last stand-in archive during whose use a backup was taken, or 0
 * @param backupMicros when the last backup of the open store began, since 1970, or 0
 */
public record Safekeeping(@Nullable String archive, int home, long acceptedStandIn, long backupMicros) {
    public static final Safekeeping NONE = new Safekeeping(null, 0, 0, 0);

    public static int markOf(Path realPath) {
        return Pointer.checksumOf(ByteBuffer.wrap(realPath.toString().getBytes(StandardCharsets.UTF_8)));
    }

    public boolean archivesTo(@Nullable Path directory) {
        return archive != null && directory != null && archive.equals(directory.toString());
    }

    Safekeeping opened(Path realPath, @Nullable Path archiveNow) {
        return archiveNow == null
                ? new Safekeeping(null, 0, acceptedStandIn, backupMicros)
                : new Safekeeping(archiveNow.toString(), markOf(realPath), acceptedStandIn, backupMicros);
    }

    /** Notes a backup, with the id of the stand-in archive that was in use, or 0. */
    public Safekeeping backedUpAt(long micros, long standIn) {
        return new Safekeeping(archive, home, standIn == 0 ? acceptedStandIn : standIn, Math.max(backupMicros, micros));
    }
}
