package io.gangway.cli.cleanup;

import io.gangway.Options;
import io.gangway.Store;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.UUID;

/** Closes resources in reverse order when a command ends or the user interrupts it. Thread-safe. */
public final class Cleanup implements Closeable {
    private final Deque<Closeable> resources = new ArrayDeque<>();
    private final Thread hook = new Thread(this::closeAtExit, "cleanup");

    public Cleanup() {
        Runtime.getRuntime().addShutdownHook(hook);
    }

    public synchronized void add(Closeable resource) {
        resources.push(resource);
    }

    /** Opens a store that is deleted at the end. Its name starts with a dot, so it may lie inside another store. */
    public Store scratchStore(Path parent, Options options) throws IOException {
        Path directory = parent.resolve(".gangway-" + UUID.randomUUID());
        if (Files.exists(parent) && !Files.isDirectory(parent)) {
            throw new NotDirectoryException(parent.toString());
        }
        NewFiles files = NewFiles.from(directory);
        add(files);
        Store store = Store.open(directory, options);
        add(store::close);
        files.made();
        return store;
    }

    /** Closes every resource, whatever the others throw. */
    private void closeAll() throws IOException {
        if (!resources.isEmpty()) {
            try (Closeable rest = this::closeAll) {
                resources.pop().close();
            }
        }
    }

    private synchronized void closeAtExit() {
        try {
            closeAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void close() throws IOException {
        try (Closeable all = this::closeAll) {
            Runtime.getRuntime().removeShutdownHook(hook);
        }
    }
}
