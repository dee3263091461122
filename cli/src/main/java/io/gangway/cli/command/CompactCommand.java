package io.gangway.cli.command;

import io.gangway.Store;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Progress;
import io.gangway.cli.text.Terminal;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "compact", description = "Give a stopped store's free space back to the file system.")
final class CompactCommand extends Action {
    @Mixin
    Location location = new Location();

    @Mixin
    Format format = new Format();

    @Override
    int run(Terminal terminal) throws Exception {
        format.print(terminal, Progress.during(terminal, "Compacting", this::compact));
        return 0;
    }

    private Fields compact() {
        try (Store store = location.openToWrite()) {
            long before = store.stats().fileBytes();
            store.compact();
            return new Fields()
                    .with("beforeBytes", before)
                    .with("afterBytes", store.stats().fileBytes())
                    .with("liveBytes", store.stats().liveBytes());
        }
    }
}
