package io.gangway.cli.command;

import io.gangway.CorruptionException;
import io.gangway.Store;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Progress;
import io.gangway.cli.text.Terminal;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "verify", description = "Read all of a store, and check every checksum and the order of its keys.")
final class VerifyCommand extends Action {
    @Mixin
    Location location = new Location();

    @Mixin
    Format format = new Format();

    @Override
    int run(Terminal terminal) throws Exception {
        try {
            format.print(terminal, Progress.during(terminal, "Verifying", this::verify));
            return 0;
        } catch (CorruptionException e) {
            if (format.json) {
                format.print(terminal, new Fields().with("sound", false).with("damage", e.getMessage()));
            }
            throw e;
        }
    }

    private Fields verify() {
        try (Store store = location.openToRead()) {
            store.verify();
            return new Fields()
                    .with("sound", true)
                    .with("liveBytes", store.stats().liveBytes());
        }
    }
}
