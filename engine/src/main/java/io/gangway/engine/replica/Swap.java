package io.gangway.engine.replica;

import io.gangway.checkpoint.policy.Cause;
import io.gangway.engine.Engine;
import io.gangway.engine.StoreDirectory;
import io.gangway.engine.admin.Admin;
import io.gangway.engine.common.Settings;
import io.gangway.engine.merge.RootPublisher;
import io.gangway.engine.page.Identity;
import io.gangway.engine.page.PageFiles;
import io.gangway.io.Disk;
import io.gangway.io.Home;
import io.gangway.wal.core.Log;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;

/**
 * Builds a new copy of a member's store in the subdirectory {@code incoming}, and puts its files in the place of the
 * old ones. One thread at a time.
 *
 * <table>
 * <caption>What a crash leaves, and what the next opening does</caption>
 * <tr><th>The old root is named<th>The copy<th>Is followed by
 * <tr><td>{@code root}<td>may be incomplete<td>deleting the copy
 * <tr><td>{@code root.replaced}<td>is durable and verified<td>deleting the old files, and the next row
 * <tr><td>{@code root.moving}<td>is partly in place, and no old file is<td>moving the rest, the root last
 * </table>
 */
final class Swap {
    private static final String INCOMING = "incoming";
    private static final String REPLACED = "root.replaced";
    private static final String MOVING = "root.moving";

    private final Settings settings;
    private final Disk disk;
    private final Path home;
    private final Path incoming;

    Swap(Settings settings) {
        this.settings = settings;
        this.disk = settings.disk();
        this.home = settings.directory();
        this.incoming = home.resolve(INCOMING);
    }

    /** Writes a copy durably, reads it back, and returns its position. The engine that it will replace is open. */
    Position receive(Engine old, Export.Content content) throws IOException {
        discard();
        try {
            StoreDirectory.backUpWithin(
                    settings,
                    incoming,
                    content.point().lsn(),
                    (target, rootFile, logSalt) -> RootPublisher.publishFirst(
                            target,
                            rootFile,
                            old.pages().fullFileBytes(),
                            new Identity(content.store(), logSalt, null, true),
                            content.point(),
                            content.entries(),
                            old.checkpointer().newPacer(Cause.REQUEST)));
            try (Engine copy = Engine.open(Settings.defaults(incoming, settings.environment(), settings.sizes())
                    .toRead())) {
                new Admin(copy).verify();
                return new Books(copy.state().views()).position();
            }
        } catch (IOException | RuntimeException e) {
            discardAfter(e);
            throw e;
        }
    }

    private void discardAfter(Exception failure) {
        try {
            discard();
        } catch (IOException e) {
            failure.addSuppressed(e);
        }
    }

    /** Deletes a copy that will not be used. */
    void discard() throws IOException {
        if (disk.exists(incoming)) {
            for (Path directory : List.of(incoming.resolve(StoreDirectory.LOG), incoming)) {
                for (String name : namesIn(directory)) {
                    disk.delete(directory.resolve(name));
                }
                if (disk.exists(directory)) {
                    disk.syncDirectory(directory);
                }
            }
            disk.delete(incoming);
            disk.syncDirectory(home);
        }
    }

    /** Puts the copy in the store's place. The store must be closed. */
    void exchange() throws IOException {
        try (Home held = disk.enter(home, home.resolve(StoreDirectory.ROOT), false)) {
            held.lock(false);
            disk.rename(home.resolve(StoreDirectory.ROOT), home.resolve(REPLACED));
            finish();
        }
    }

    /** Completes an exchange that a crash has cut short, if there is one. */
    void recover() throws IOException {
        if (disk.exists(home.resolve(REPLACED)) || disk.exists(home.resolve(MOVING))) {
            try (Home held = disk.enter(home, home.resolve(StoreDirectory.ROOT), false)) {
                held.lock(false);
                finish();
            }
        }
    }

    private void finish() throws IOException {
        Path log = home.resolve(StoreDirectory.LOG);
        disk.syncDirectory(home);
        if (disk.exists(home.resolve(REPLACED))) {
            deleteAll(home, PageFiles::isName);
            deleteAll(log, Log::ownsFile);
            disk.rename(home.resolve(REPLACED), home.resolve(MOVING));
            disk.syncDirectory(home);
        }
        moveAll(incoming.resolve(StoreDirectory.LOG), log, Log::ownsFile);
        moveAll(incoming, home, PageFiles::isName);
        moveAll(incoming, home, StoreDirectory.ROOT::equals);
        disk.delete(home.resolve(MOVING));
        disk.syncDirectory(home);
        discard();
    }

    private void deleteAll(Path directory, Predicate<String> which) throws IOException {
        for (String name : disk.list(directory)) {
            if (which.test(name)) {
                disk.delete(directory.resolve(name));
            }
        }
        disk.syncDirectory(directory);
    }

    private void moveAll(Path from, Path to, Predicate<String> which) throws IOException {
        for (String name : namesIn(from)) {
            if (which.test(name)) {
                disk.rename(from.resolve(name), to.resolve(name));
            }
        }
        disk.syncDirectory(to);
    }

    private List<String> namesIn(Path directory) throws IOException {
        try {
            return disk.list(directory);
        } catch (NoSuchFileException absent) {
            return List.of();
        }
    }
}
