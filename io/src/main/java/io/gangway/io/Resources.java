package io.gangway.io;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/** Things to close together, the last added first. One thread at a time. */
public final class Resources implements Closeable {
    private final Deque<Closeable> open = new ArrayDeque<>();

    /** Adds a resource, and returns it. */
    public <T extends Closeable> T add(T resource) {
        open.push(resource);
        return resource;
    }

    /** Closes every resource, whatever the others throw, and then throws the first failure. */
    @Override
    public void close() throws IOException {
        while (!open.isEmpty()) {
            try {
                open.pop().close();
            } catch (IOException | RuntimeException | Error e) {
                closeAfter(e);
                throw e;
            }
        }
    }

    /** Closes every resource on the way out of a failure, to which any further ones are attached. */
    public void closeAfter(Throwable failure) {
        while (!open.isEmpty()) {
            try {
                open.pop().close();
            } catch (IOException | RuntimeException | Error e) {
                if (e != failure) {
                    failure.addSuppressed(e);
                }
            }
        }
    }
}
