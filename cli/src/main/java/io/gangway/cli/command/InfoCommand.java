package io.gangway.cli.command;

import io.gangway.Estimate;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.cli.dump.Schema;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Terminal;
import io.gangway.engine.admin.Admin;
import java.io.IOException;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "info", description = "Show a store's sizes, and its tables with about how many keys each has.")
final class InfoCommand extends Action {
    @Mixin
    Location location = new Location();

    @Mixin
    Format format = new Format();

    @Override
    int run(Terminal terminal) throws IOException {
        try (Store store = location.openToRead()) {
            Admin.Info info = Admin.of(store).info();
            Admin.Origin origin = info.origin();
            format.print(
                    terminal,
                    new Fields()
                            .with("directory", info.directory().toString())
                            .with("formatVersion", info.formatVersion())
                            .with("lastLsn", info.lastLsn())
                            .with("liveBytes", info.liveBytes())
                            .with("pageFileBytes", info.pageFileBytes())
                            .with("logFileBytes", info.logFileBytes())
                            .with("prepared", info.prepared())
                            .with("storeId", Objects.toString(info.storeId(), null))
                            .with("runs", info.runs())
                            .with("runDepth", info.runDepth())
                            .with("runBytes", info.runBytes())
                            .with("backupPosition", origin == null ? null : origin.position())
                            .with("backupTime", origin == null ? null : Objects.toString(origin.time(), null))
                            .with(
                                    "tables",
                                    Schema.allIn(store).stream()
                                            .map(table -> describe(store, table))
                                            .toList()));
        }
        return 0;
    }

    private static Fields describe(Store store, Schema table) {
        Estimate estimate = store.estimate(table.raw(store), Range.all());
        return table.declaration().with("estimatedKeys", estimate.keys()).with("estimatedBytes", estimate.bytes());
    }
}
