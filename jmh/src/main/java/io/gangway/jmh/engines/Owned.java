package io.gangway.jmh.engines;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Resources to close, last first. Thread-safe. */
final class Owned {
    private final Deque<AutoCloseable> resources = new ConcurrentLinkedDeque<>();

    <T extends AutoCloseable> T add(T resource) {
        resources.push(resource);
        return resource;
    }

    void close() throws Exception {
        while (!resources.isEmpty()) {
            resources.pop().close();
        }
    }
}
