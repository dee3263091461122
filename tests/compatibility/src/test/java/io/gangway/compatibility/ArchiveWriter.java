package io.gangway.compatibility;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.TestStores;
import io.gangway.io.Environment;
import io.gangway.testing.SmallSizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.transaction.xa.XAException;

/** Writes the {@link History} into a store that has an archive, and backs it up after the first step. */
final class ArchiveWriter {
    /** The file with the position of the second step's last commit. */
    static final String SECOND_STEP = "second-step.txt";

    private ArchiveWriter() {}

    /** Returns the store, still open. Its sizes are so small that its pages and its archive take several files. */
    static Store write(Path directory) throws IOException, XAException {
        Files.createDirectories(directory);
        Options options =
                Options.builder().archive(directory.resolve("archive")).build();
        Store store = TestStores.open(directory.resolve("store"), options, Environment.SYSTEM, SmallSizes.SPILLING);
        History.writeStep(store, 1);
        store.backup(directory.resolve("backup"));
        History.writeStep(store, 2);
        Files.writeString(
                directory.resolve(SECOND_STEP), Long.toString(store.stats().position()));
        History.writeStep(store, 3);
        return store;
    }
}
