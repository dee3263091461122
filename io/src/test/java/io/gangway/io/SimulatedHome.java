package io.gangway.io;

import java.io.IOException;
import java.nio.file.Path;

/** A directory of a {@link SimulatedDisk}, on which nobody moves or deletes what is in use. */
final class SimulatedHome implements Home {
    private final SimulatedDisk disk;
    private final Path path;
    private final Failure failure = new Failure();

    SimulatedHome(SimulatedDisk disk, Path path) {
        this.disk = disk;
        this.path = path;
    }

    @Override
    public Path path() {
        return path;
    }

    @Override
    public Disk disk() {
        return disk;
    }

    @Override
    public Failure failure() {
        return failure;
    }

    @Override
    public void lock(boolean create) throws IOException {
        disk.lock(path, this, create);
    }

    @Override
    public void anchor(String name) {}

    @Override
    public void watch() {}

    @Override
    public boolean wasAnchorWritten() {
        return false;
    }

    @Override
    public void close() {
        disk.unlock(path, this);
    }
}
