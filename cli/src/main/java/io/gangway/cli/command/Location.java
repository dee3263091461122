package io.gangway.cli.command;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.engine.admin.Admin;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Parameters;

/** The store that a command works on, which must exist. */
final class Location {
    @Parameters(index = "0", paramLabel = "DIR", description = "The store's directory.")
    Path directory = Path.of("");

    static Store open(Path directory, boolean readOnly) {
        if (Files.notExists(directory)) {
            throw new IllegalArgumentException("There is no store at " + Admin.quote(directory) + "; check the path");
        }
        return Store.open(
                directory,
                Options.builder().createIfMissing(false).readOnly(readOnly).build());
    }

    Store openToRead() {
        return open(directory, true);
    }

    Store openToWrite() {
        return open(directory, false);
    }
}
