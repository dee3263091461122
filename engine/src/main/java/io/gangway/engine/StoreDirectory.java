package io.gangway.engine;

import io.gangway.StoreException;
import io.gangway.checkpoint.policy.Pacer;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.Settings;
import io.gangway.engine.merge.RootPublisher;
import io.gangway.engine.page.Identity;
import io.gangway.engine.page.PageFiles;
import io.gangway.io.DamageException;
import io.gangway.io.Disk;
import io.gangway.io.Home;
import io.gangway.io.Resources;
import io.gangway.io.Text;
import io.gangway.io.Waits;
import io.gangway.wal.core.Log;
import io.gangway.wal.core.LogSettings;
import java.io.IOException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The files of a store, and what a directory that lacks some of them is.
 *
 * <pre>
 * root              the two copies of the root
 * pages-000000 ...  the page files
 * log/              the segments
 * lock, lock.guard  empty
 * </pre>
 *
 * <p>A new store's root is the first file made, under another name, and gets its own name last. So {@code root.new}
 * stands for a creation that may be started again, and {@code root.backup} for a backup that must never open. A salvage
 * or a restore needs its store open while it fills it, so it keeps a file of its own there until it has finished.
 */
public final class StoreDirectory {
    public static final String ROOT = "root";
    public static final String LOG = "log";

    private static final String CREATING = "root.new";
    private static final String BACKING_UP = "root.backup";

    /** The work that fills a store while it is open. */
    public enum Filling {
        SALVAGE,
        RESTORE;

        String verb() {
            return name().toLowerCase(Locale.ROOT);
        }

        String placeholder() {
            return verb() + "-was-cut-short";
        }
    }

    /** Writes the pages, and into an empty file a root that goes with the log of a salt. */
    public interface Content {
        void write(Settings target, Path rootFile, long logSalt) throws IOException;
    }

    private StoreDirectory() {}

    /** Locks the directory of a store, after creating the store if that is wanted. A refusal changes nothing. */
    static Home lock(Settings given, boolean member) throws IOException {
        boolean isNew = !holdsStore(given);
        Resources held = new Resources();
        try {
            Home home = held.add(
                    given.disk().enter(given.directory(), given.directory().resolve(ROOT), isNew));
            Settings settings = given.in(home);
            home.lock(!settings.readOnly());
            if (!holdsStore(settings)) {
                build(settings, CREATING, 0, empty(member));
            }
            home.anchor(ROOT);
            return home;
        } catch (IOException | RuntimeException | Error e) {
            held.closeAfter(e);
            throw e;
        }
    }

    /** Throws unless a store is written to as what it is: by a node if it is a cluster's member, and else directly. */
    static void checkRole(Settings settings, @Nullable Identity identity, boolean asMember) {
        boolean member = identity != null && identity.member();
        if (member && !asMember && !settings.readOnly()) {
            throw refusal(
                    settings.name(),
                    "belongs to a node of a cluster, and only that node may write to it;"
                            + " open it read-only, or open a backup of it");
        }
        if (asMember && !member) {
            throw refusal(
                    settings.name(),
                    "holds a store that is no member of a cluster;"
                            + " give the node an empty directory, and this one as its seed");
        }
    }

    /** Locks the directory of a store that may be damaged, and will only be read. */
    public static Home lockRemains(Disk disk, Path directory) throws IOException {
        Resources held = new Resources();
        try {
            Home home = held.add(disk.enter(directory, directory.resolve(ROOT), false));
            home.lock(false);
            home.anchor(ROOT);
            return home;
        } catch (IOException | RuntimeException | Error e) {
            held.closeAfter(e);
            throw e;
        }
    }

    /** Says true for a store, and false for a directory in which one may be created; throws for anything else. */
    private static boolean holdsStore(Settings settings) throws IOException {
        Path directory = settings.directory();
        List<String> names = names(settings.disk(), directory);
        if (names.contains(BACKING_UP) && !names.contains(ROOT)) {
            throw refusal(directory, "holds a backup that was cut short; delete it, and back up again");
        }
        for (Filling filling : Filling.values()) {
            if (names.contains(filling.placeholder())) {
                throw refusal(
                        directory,
                        "holds " + Text.quote(filling.placeholder()) + "; delete the directory, and " + filling.verb()
                                + " again");
            }
        }
        boolean whole =
                names.contains(ROOT) && names.contains(LOG) && names.stream().anyMatch(PageFiles::isName);
        // Other files may lie beside an existing store, but no store is created in a directory that has any.
        for (String name : names) {
            if (!whole && !Set.of(ROOT, CREATING, LOG).contains(name) && !PageFiles.isName(name)) {
                throw refusal(
                        directory,
                        "holds " + Text.quote(name) + ", which is not Gangway's; a store needs a directory of its own");
            }
        }
        if (!names.isEmpty() && !names.contains(CREATING)) {
            for (String part : List.of(ROOT, LOG)) {
                if (!names.contains(part)) {
                    throw new DamageException(
                            directory.resolve(part), 0, "it is missing, so this is only half a store");
                }
            }
        }
        if (!names.contains(ROOT) && (settings.readOnly() || !settings.createIfMissing())) {
            throw refusal(directory, "holds no store, and these options do not create one; check the path");
        }
        return names.contains(ROOT);
    }

    /** Fills a directory that is empty or absent with a store at an LSN, which does not open unless this returns. */
    public static void backUp(Settings source, Path target, long lsn, Content content) throws IOException {
        try (Resources held = new Resources()) {
            build(
                    source.in(claimEmpty(source.disk(), source.directory(), target, BACKING_UP, held)),
                    BACKING_UP,
                    lsn,
                    content);
        }
    }

    /** As {@link #backUp}, into a directory within a store that its caller has locked and emptied. */
    public static void backUpWithin(Settings source, Path target, long lsn, Content content) throws IOException {
        try (Home home = source.disk().enter(target, source.directory().resolve(ROOT), true)) {
            build(source.in(home), BACKING_UP, lsn, content);
        }
    }

    /** Creates and locks an empty store, which nobody else can open before {@link #finishFilling}. */
    public static Home startSalvage(Path source, Settings target) throws IOException {
        return startFilling(Filling.SALVAGE, source, target, 0, empty(false));
    }

    /** Creates and locks a store at an LSN, which nobody else can open before {@link #finishFilling}. */
    public static Home startFilling(Filling filling, Path source, Settings target, long lsn, Content content)
            throws IOException {
        Resources held = new Resources();
        try {
            Home home = claimEmpty(target.disk(), source, target.directory(), filling.placeholder(), held);
            build(target.in(home), CREATING, lsn, content);
            home.anchor(ROOT);
            return home;
        } catch (IOException | RuntimeException | Error e) {
            held.closeAfter(e);
            throw e;
        }
    }

    /** Lets a store that was filled be opened. It must be complete, durable and closed. */
    public static void finishFilling(Filling filling, Disk disk, Path target) throws IOException {
        try (Home home = disk.enter(target, target.resolve(ROOT), false)) {
            home.disk().delete(home.path().resolve(filling.placeholder()));
            home.disk().syncDirectory(home.path());
        }
    }

    /** Locks a directory for a copy of a store, and leaves a file in it that keeps the copy from being opened. */
    private static Home claimEmpty(Disk anywhere, Path source, Path target, String placeholderName, Resources held)
            throws IOException {
        checkTarget(anywhere, source, target);
        Home home = held.add(anywhere.enter(target, source.resolve(ROOT), true));
        Disk disk = home.disk();
        // The placeholder is created first, since a directory with only the lock's files would open as a new store.
        Path placeholder = home.path().resolve(placeholderName);
        createEmpty(disk, placeholder);
        if (disk.exists(home.path().resolve(ROOT))) {
            // A whole store has arrived since the check, and would never open beside the placeholder.
            disk.delete(placeholder);
            disk.syncDirectory(home.path());
            throw taken(target);
        }
        home.lock(true);
        if (!names(disk, home.path()).equals(List.of(placeholderName))) {
            throw taken(target);
        }
        return home;
    }

    private static StoreException taken(Path target) {
        return refusal(target, "is being filled by somebody else; choose another directory");
    }

    private static Content empty(boolean member) {
        return (settings, rootFile, logSalt) ->
                writeEmpty(settings, rootFile, member ? Identity.draw(logSalt).asMember() : Identity.draw(logSalt));
    }

    private static void writeEmpty(Settings settings, Path rootFile, Identity identity) throws IOException {
        Pacer pacer = Pacer.alone(
                settings.forCheckpoints().schedule(),
                settings.pacing(),
                settings.sizes().newDiskModel(),
                settings.clock());
        RootPublisher.publishFirst(
                settings,
                rootFile,
                settings.sizes().pageFileBytes(),
                identity,
                HistoryPoint.START,
                Changes.NONE,
                pacer);
    }

    /**
     * Throws unless a directory can take a copy of the store at a real path. A copy inside it would be lost with it.
     */
    public static void checkTarget(Disk disk, Path source, Path target) throws IOException {
        if (disk.resolve(target).startsWith(source)) {
            throw refusal(target, "is within the store itself; choose an empty directory outside it");
        }
        List<String> names = names(disk, target);
        if (!names.isEmpty()) {
            throw refusal(target, "is not empty: it holds " + Text.quote(names.get(0)) + "; choose an empty directory");
        }
    }

    private static void build(Settings settings, String rootName, long lsn, Content content) throws IOException {
        Path directory = settings.directory();
        Disk disk = settings.disk();
        Path root = directory.resolve(rootName);
        createEmpty(disk, root);
        LogSettings log = logSettings(settings, directory, new Waits());
        disk.createDirectory(log.directory());
        for (String name : disk.list(log.directory())) {
            if (Log.ownsFile(name)) {
                disk.delete(log.directory().resolve(name));
            }
        }
        for (String name : disk.list(directory)) {
            if (PageFiles.isName(name)) {
                disk.delete(directory.resolve(name));
            }
        }
        long logSalt = Log.create(log, lsn);
        // This creates a page file, and so syncs the directory, with the log's entry in it.
        content.write(settings, root, logSalt);
        disk.rename(root, directory.resolve(ROOT));
        disk.syncDirectory(directory);
    }

    private static void createEmpty(Disk disk, Path file) throws IOException {
        disk.open(file, Disk.Mode.CREATE).close();
        disk.syncDirectory(Objects.requireNonNull(file.getParent()));
    }

    static LogSettings logSettings(Settings settings, Path directory, Waits waits) {
        return new LogSettings(
                directory.resolve(LOG), settings.syncMethod(), settings.segmentBytes(), settings.environment(), waits);
    }

    private static List<String> names(Disk disk, Path directory) throws IOException {
        try {
            return disk.listContent(directory);
        } catch (NotDirectoryException e) {
            throw new StoreException(
                    Text.quote(directory) + " is a file, or lies beneath one; a store needs a directory", e);
        }
    }

    private static StoreException refusal(Path directory, String problem) {
        return new StoreException(Text.quote(directory) + " " + problem);
    }
}
