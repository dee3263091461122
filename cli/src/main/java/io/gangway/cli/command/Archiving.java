package io.gangway.cli.command;

import io.gangway.Options;
import io.gangway.cli.measure.Holder;
import io.gangway.engine.admin.Admin;
import io.gangway.engine.admin.Archives;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** Has the tool's own writes archived where the store's service archives, so that they leave no gap. */
final class Archiving {
    @Option(names = "--no-archive", description = "Write to a stopped store without its archive, which then has a gap.")
    boolean without;

    Options.Builder optionsFor(Path store) {
        Path archive = without ? null : Archives.recordedBy(store);
        if (archive == null) {
            return Options.builder();
        }
        // A store would begin the archive anew, where perhaps only a volume is not mounted.
        if (!Archives.isArchive(archive) && Holder.of(store).isEmpty()) {
            throw new IllegalStateException(Admin.quote(store) + " is archived to " + Admin.quote(archive)
                    + ", which cannot be found; bring that back, or pass --no-archive");
        }
        return Options.builder().archive(archive);
    }
}
