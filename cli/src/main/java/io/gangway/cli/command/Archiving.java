package io.gangway.cli.command;

import io.gangway.Options;
import io.gangway.cli.measure.Holder;
import io.gangway.engine.admin.Admin;
import io.gangway.engine.admin.Archives;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Sends the tool's own writes to the archive that the store last used, so that they leave no gap in it. */
final class Archiving {
    @Option(names = "--no-archive", description = "Write to a stopped store without its archive, which then has a gap.")
    boolean without;

    @Option(names = "--archive", paramLabel = "DIR", description = "The archive of a stopped store that was moved.")
    @Nullable
    Path given;

    Options.Builder optionsFor(Path store) {
        Path archive = without ? null : given != null ? given : Archives.recordedBy(store);
        if (archive == null) {
            return Options.builder();
        }
        if (Holder.of(store).isEmpty()) {
            check(store, archive);
        }
        return Options.builder().archive(archive);
    }

    private void check(Path store, Path archive) {
        if (given == null && Archives.hasMoved(store)) {
            throw new IllegalStateException(Admin.quote(store) + " was archived to " + Admin.quote(archive)
                    + " from another directory. Pass --no-archive if it is a copy, or --archive DIR if it was moved");
        }
        // The store would begin a new archive, although the old one may only be on an unmounted volume.
        if (!Archives.isArchive(archive)) {
            throw new IllegalStateException(Admin.quote(store) + " is archived to " + Admin.quote(archive)
                    + ", which cannot be found; bring that back, or pass --no-archive");
        }
    }
}
