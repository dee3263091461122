package io.gangway.cli.command;

import io.gangway.Store;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Progress;
import io.gangway.cli.text.Terminal;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "backup", description = "Copy a stopped store, packed. The copy opens as a store.")
final class BackupCommand extends Action {
    @Mixin
    Location location = new Location();

    @Parameters(index = "1", paramLabel = "TO", description = "A directory that is empty or absent.")
    Path target = Path.of("");

    @Mixin
    Format format = new Format();

    @Override
    int run(Terminal terminal) throws Exception {
        format.print(terminal, Progress.during(terminal, "Copying", this::backUp));
        return 0;
    }

    private Fields backUp() {
        try (Store store = location.openToRead()) {
            store.backup(target);
        }
        try (Store copy = Location.open(target, true)) {
            return new Fields()
                    .with("backup", target.toAbsolutePath().toString())
                    .with("liveBytes", copy.stats().liveBytes());
        }
    }
}
