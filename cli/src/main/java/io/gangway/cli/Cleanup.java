package io.gangway.cli;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.io.Resources;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.UUID;

/** Things to close, the last first, when a command ends or the user interrupts it. Thread-safe. */
final class Cleanup implements Closeable {
    private final Resources resources = new Resources();
    private final Thread hook = new Thread(this::closeAtExit, "cleanup");

    Cleanup() {
        Runtime.getRuntime().addShutdownHook(hook);
    }

    synchronized void add(Closeable resource) {
        resources.add(resource);
    }

    /** Opens a store that is deleted at the end. Its name starts with a dot, so it may lie inside another store. */
    Store scratchStore(Path parent, Options options) throws IOException {
        Path directory = parent.resolve(".gangway-" + UUID.randomUUID());
        if (Files.exists(parent) && !Files.isDirectory(parent)) {
            throw new NotDirectoryException(parent.toString());
        }
        add(NewFiles.from(directory));
        Store store = Store.open(directory, options);
        add(store::close);
        return store;
    }

    private synchronized void closeAtExit() {
        try {
            resources.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void close() throws IOException {
        try (resources) {
            Runtime.getRuntime().removeShutdownHook(hook);
        }
    }
}
