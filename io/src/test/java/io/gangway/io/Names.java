package io.gangway.io;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * The directories of a simulated disk: the names that calls see, those that are durable, and the changes between the
 * two. Paths are absolute. Guarded by the disk's monitor.
 */
final class Names {
    /** Stands for every directory. */
    static final Inode DIRECTORY = new Inode();

    /** A creation has no old name, and a deletion no new one. */
    private record Change(Path from, Path to, Inode inode) {
        void applyTo(Map<Path, Inode> names) {
            if (from != null && to != null) {
                // Under whichever name: an earlier rename may have been lost.
                names.values().remove(inode);
            } else if (from != null) {
                names.remove(from, inode);
            }
            if (to != null) {
                names.put(to, inode);
            }
        }

        boolean isIn(Path directory) {
            return directory.equals((to == null ? from : to).getParent());
        }
    }

    private final SortedMap<Path, Inode> visible = new TreeMap<>();
    private final SortedMap<Path, Inode> durable = new TreeMap<>();
    private final List<Change> unsynced = new ArrayList<>();

    /** Returns what has a name, or null. */
    Inode find(Path path) {
        return path.getParent() == null ? DIRECTORY : visible.get(path);
    }

    SortedMap<Path, Inode> files() {
        SortedMap<Path, Inode> files = new TreeMap<>(visible);
        files.values().removeIf(inode -> inode == DIRECTORY);
        return files;
    }

    List<String> list(Path directory) {
        return visible.keySet().stream()
                .filter(path -> directory.equals(path.getParent()))
                .map(path -> path.getFileName().toString())
                .sorted()
                .toList();
    }

    void change(Path from, Path to, Inode inode) {
        Change change = new Change(from, to, inode);
        change.applyTo(visible);
        unsynced.add(change);
    }

    void sync(Path directory) {
        unsynced.stream().filter(change -> change.isIn(directory)).forEach(change -> change.applyTo(durable));
        unsynced.removeIf(change -> change.isIn(directory));
    }

    Names afterKill() {
        Map<Inode, Inode> copies = new IdentityHashMap<>(Map.of(DIRECTORY, DIRECTORY));
        UnaryOperator<Inode> copyOf = inode -> copies.computeIfAbsent(inode, Inode::afterKill);
        Names copy = new Names();
        visible.forEach((path, inode) -> copy.visible.put(path, copyOf.apply(inode)));
        durable.forEach((path, inode) -> copy.durable.put(path, copyOf.apply(inode)));
        unsynced.forEach(change -> copy.unsynced.add(new Change(change.from, change.to, copyOf.apply(change.inode))));
        return copy;
    }

    Names afterPowerCut(Survival survival, SplittableRandom random) {
        SortedMap<Path, Inode> left = new TreeMap<>(durable);
        // Directories and data go their own ways: a rename may outlast the bytes that were written before it.
        Survival ofNames = survival.compareTo(Survival.BLOCKS) < 0 ? survival : Survival.any(random);
        unsynced.stream().filter(change -> ofNames.keeps(random)).forEach(change -> change.applyTo(left));
        Names copy = new Names();
        // A parent sorts before its children, so all that a lost directory held is lost with it.
        left.forEach((path, inode) -> {
            if (copy.find(path.getParent()) == DIRECTORY) {
                copy.visible.put(path, inode == DIRECTORY ? inode : inode.afterPowerCut(survival, random));
            }
        });
        copy.durable.putAll(copy.visible);
        return copy;
    }
}
