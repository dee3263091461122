package io.gangway.cli.command;

import io.gangway.Store;
import io.gangway.StoreMXBean;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Progress;
import io.gangway.cli.text.Terminal;
import io.gangway.engine.admin.Admin;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "backup", description = "Copy a store, packed, even while it runs. The copy opens as a store.")
final class BackupCommand extends ReportAction {
    @Mixin
    Target target = new Target();

    @Parameters(index = "1", paramLabel = "TO", description = "A directory that is empty or absent.")
    Path copy = Path.of("");

    @Override
    Fields report(Terminal terminal) throws IOException {
        String path = copy.toAbsolutePath().toString();
        StoreMXBean.BackupInfo last;
        try (Progress progress = Progress.start(terminal, "Copying")) {
            last = target.read(store -> {
                progress.follow(store::getMaintainedBytes);
                return store.backup(path);
            });
        }
        return new Fields()
                .with("backup", path)
                .with("liveBytes", liveBytes())
                .with("backupPosition", last.getPosition())
                .with("backupTime", last.getTime());
    }

    /** Returns null if the copy is not visible here, as when the store's process runs in another container. */
    private @Nullable Long liveBytes() {
        if (Admin.lacksStore(copy)) {
            return null;
        }
        try (Store store = Location.openExisting(copy, Location.toRead())) {
            return store.stats().liveBytes();
        }
    }
}
