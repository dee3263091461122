package io.gangway.io;

import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A directory of the operating system, with its lock. Thread-safe. */
final class SystemHome implements Home {
    private static final Logger LOG = System.getLogger(SystemHome.class.getName());

    private final Path path;
    private final Failure failure = new Failure();
    private final HomeDisk disk;
    private final DirectoryLock lock;
    private volatile @Nullable Path anchor;
    private long anchorMillis;

    private SystemHome(SystemDisk system, Path path, Path model) throws IOException {
        this.path = path;
        this.disk = new HomeDisk(system, path, model, failure);
        this.lock = new DirectoryLock(path);
    }

    /** See {@link Disk#enter}. */
    static Home enter(SystemDisk system, Path directory, Path model, boolean create) throws IOException {
        if (create) {
            createDurably(system, directory.toAbsolutePath(), Access.privateLike(model));
        }
        Path real = SystemDisk.INSTANCE.realPath(directory);
        return new SystemHome(
                system, real, directory.equals(model.getParent()) ? real.resolve(model.getFileName()) : model);
    }

    private static void createDurably(Disk system, Path directory, Access access) throws IOException {
        Path parent = directory.getParent();
        if (parent == null) {
            return;
        }
        boolean existed = Files.exists(directory);
        if (!existed) {
            // The parent is made durable first, even if it exists, so that a crash cannot lose it, and this directory
            // with it.
            createDurably(system, parent, access);
        }
        access.createDirectory(directory);
        try {
            // It is synced even if it was there, since its creator may have been killed before this sync.
            system.syncDirectory(parent);
        } catch (IOException e) {
            // A mount point often lies in a directory that is read-only, or is not ours to open.
            if (!existed && !(e instanceof AccessDeniedException)) {
                throw e;
            }
            LOG.log(Level.DEBUG, "A parent directory cannot be synced", e);
        }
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
        lock.takeInThisJvm(disk.top().channel());
        for (String name : DirectoryLock.FILES) {
            if (create) {
                disk.create(path.resolve(name));
            }
            lock.takeFile(name, create);
        }
        disk.top().check();
    }

    @Override
    public void anchor(String name) throws IOException {
        lock.takeAnchor(name);
        anchor = path.resolve(name);
        disk.top().check();
    }

    @Override
    public void watch() {
        try {
            disk.checkFiles();
            lock.renew();
        } catch (DirectoryLostException e) {
            failure.set(e);
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "A directory cannot be looked at, which does not show that it is lost", e);
        }
    }

    @Override
    public void forget(Path file) {
        disk.top().forget(file);
    }

    @Override
    public boolean wasAnchorWritten() {
        long before = anchorMillis;
        Path file = anchor;
        anchorMillis = file == null ? 0 : file.toFile().lastModified();
        return anchorMillis != before;
    }

    @Override
    public void close() throws IOException {
        try (disk) {
            lock.close();
        }
    }
}
