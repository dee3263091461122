package io.gangway.cli.command;

import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Progress;
import io.gangway.cli.text.Terminal;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "compact", description = "Give a store's free space back, and erase deleted data, even while it runs.")
final class CompactCommand extends ReportAction {
    @Mixin
    Target target = new Target();

    @Mixin
    Archiving archiving = new Archiving();

    @Override
    Fields report(Terminal terminal) throws IOException {
        try (Progress progress = Progress.start(terminal, "Compacting")) {
            return target.use(archiving::optionsFor, store -> {
                long before = store.getFileBytes();
                progress.follow(store::getMaintainedBytes);
                store.compact();
                return new Fields()
                        .with("beforeBytes", before)
                        .with("afterBytes", store.getFileBytes())
                        .with("liveBytes", store.getLiveBytes());
            });
        }
    }
}
