package io.gangway.cli.command;

import io.gangway.CorruptionException;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Progress;
import io.gangway.cli.text.Terminal;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "verify", description = "Read all of a store, and check every checksum and the order of its keys.")
final class VerifyCommand extends Action {
    @Mixin
    Target target = new Target();

    @Mixin
    Format format = new Format();

    @Override
    int run(Terminal terminal) throws IOException {
        try {
            format.print(terminal, verify(terminal));
            return 0;
        } catch (CorruptionException e) {
            if (format.json) {
                format.print(terminal, new Fields().with("sound", false).with("damage", e.getMessage()));
            }
            throw e;
        }
    }

    private Fields verify(Terminal terminal) throws IOException {
        try (Progress progress = Progress.start(terminal, "Verifying")) {
            return target.read(store -> {
                progress.follow(store::getMaintainedBytes);
                store.verify();
                return new Fields().with("sound", true).with("liveBytes", store.getLiveBytes());
            });
        }
    }
}
