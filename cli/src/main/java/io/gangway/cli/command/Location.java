package io.gangway.cli.command;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.StoreLockedException;
import io.gangway.cli.measure.Holder;
import io.gangway.engine.admin.Admin;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Parameters;

/** The stopped store that a command works on. */
final class Location {
    @Parameters(index = "0", paramLabel = "DIR", description = "The store's directory.")
    Path directory = Path.of("");

    /** Opens a store that must exist. */
    static Store openExisting(Path directory, Options.Builder options) {
        if (Files.notExists(directory)) {
            throw new IllegalArgumentException("There is no store at " + Admin.quote(directory) + "; check the path");
        }
        return open(directory, options.createIfMissing(false));
    }

    /** Opens a store, and says who holds it if it is running. */
    static Store open(Path directory, Options.Builder options) {
        try {
            return Store.open(directory, options.build());
        } catch (StoreLockedException e) {
            Optional<ProcessHandle> holder = Holder.of(directory);
            throw holder.isEmpty()
                    ? e
                    : new StoreLockedException(Holder.describe(directory, holder.get()) + "; close it there first", e);
        }
    }

    static Options.Builder toRead() {
        return Options.builder().readOnly(true);
    }

    Store openToRead() {
        return openExisting(directory, toRead());
    }
}
