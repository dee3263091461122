package io.gangway.cli;

import io.gangway.Store;
import io.gangway.engine.page.Root;
import io.gangway.engine.spi.Monitor;
import io.gangway.engine.tools.EngineAccess;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "info", description = "Show a store's sizes and tables.")
final class InfoCommand extends Action {
    @Mixin
    Location location = new Location();

    @Mixin
    Format format = new Format();

    @Override
    int run(Terminal terminal) throws IOException {
        try (Store store = location.openToRead()) {
            Monitor monitor = EngineAccess.of(store).monitor();
            format.print(
                    terminal,
                    new Fields()
                            .with("directory", monitor.directory().toString())
                            .with("formatVersion", Root.FORMAT_VERSION)
                            .with("lastLsn", EngineAccess.of(store).views().applied())
                            .with("liveBytes", monitor.liveBytes())
                            .with("pageFileBytes", monitor.pageFileBytes())
                            .with("logFileBytes", monitor.logFileBytes())
                            .with("prepared", monitor.preparedTimes().size())
                            .with(
                                    "tables",
                                    Schema.allIn(store).stream()
                                            .map(Schema::declaration)
                                            .toList()));
        }
        return 0;
    }
}
