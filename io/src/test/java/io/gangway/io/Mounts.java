package io.gangway.io;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Several disks as one, chosen by the first name of a path. Thread-safe. A disk may be swapped at any time. */
public final class Mounts implements Disk {
    private final Disk root;
    private final Map<String, Disk> mounted = new ConcurrentHashMap<>();

    public Mounts(Disk root) {
        this.root = root;
    }

    /** Has a disk serve the paths that begin as this one does, under their full names. */
    public Mounts mount(Path path, Disk disk) {
        mounted.put(path.getName(0).toString(), disk);
        return this;
    }

    private Disk at(Path path) {
        return path.getNameCount() == 0
                ? root
                : mounted.getOrDefault(path.getName(0).toString(), root);
    }

    @Override
    public DiskFile open(Path file, Mode mode) throws IOException {
        return at(file).open(file, mode);
    }

    @Override
    public List<String> list(Path directory) throws IOException {
        return at(directory).list(directory);
    }

    @Override
    public boolean exists(Path path) {
        return at(path).exists(path);
    }

    @Override
    public Path realPath(Path path) throws IOException {
        return at(path).realPath(path);
    }

    @Override
    public void createDirectory(Path directory) throws IOException {
        at(directory).createDirectory(directory);
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        at(from).rename(from, to);
    }

    @Override
    public void delete(Path file) throws IOException {
        at(file).delete(file);
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        at(directory).syncDirectory(directory);
    }

    @Override
    public Home enter(Path directory, Path model, boolean create) throws IOException {
        return at(directory).enter(directory, model, create);
    }

    @Override
    public int directAlignment(Path directory) throws IOException {
        return at(directory).directAlignment(directory);
    }

    @Override
    public long usableBytes(Path directory) {
        return at(directory).usableBytes(directory);
    }

    @Override
    public boolean hasCacheHints() {
        return false;
    }
}
