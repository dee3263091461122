package io.gangway.examples;

import io.gangway.Codecs;
import io.gangway.Cursor;
import io.gangway.Durability;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.Tuple;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Stores every file under a directory, reopens the store, and compares every byte.
 *
 * <p>A file is stored in chunks, so its size is limited neither by the largest value nor by the heap. A symbolic link
 * is stored as a link, and not followed. A file's name is its URI, which survives any bytes in any locale.
 */
public final class Archive {
    static final int CHUNK_BYTES = 1 << 20;

    private final Store store;

    /** From a name to the file's size. Written after the chunks, so a crash never leaves part of a listed file. */
    private final Table<String, Long> files;

    /** From (name, offset) to bytes. */
    private final Table<Tuple, byte[]> chunks;

    /** From a name to the link's target. */
    private final Table<String, String> links;

    /** What a comparison covered, and the names that differ. */
    record Comparison(long files, long bytes, long links, List<String> different) {}

    Archive(Store store) {
        this.store = store;
        files = store.table("files", Codecs.STRING, Codecs.LONG);
        chunks = store.table("chunks", Codecs.TUPLE, Codecs.BYTES);
        links = store.table("links", Codecs.STRING, Codecs.STRING);
    }

    /** Exits with 0 if everything was stored and is the same, and otherwise with 1. */
    public static void main(String[] args) throws IOException {
        Path directory = Path.of(args[0]);
        Path source = Path.of(args[1]);
        if (args[1].isEmpty() || !Files.isDirectory(source)) {
            System.err.println("Not a directory: '" + args[1] + "'");
            System.exit(2);
        }
        List<String> unreadable;
        try (Store store = Store.open(directory)) {
            unreadable = new Archive(store).addAll(source.toRealPath(), directory.toRealPath());
        }
        unreadable.forEach(name -> System.out.println("Could not read " + name));
        Comparison found;
        try (Store store = Store.open(directory)) {
            found = new Archive(store).compareAll();
        }
        found.different().forEach(name -> System.out.println("Differs: " + name));
        System.out.printf(
                "Stored, reopened and compared %,d files (%,d bytes) and %,d links: %,d differ, %,d unreadable%n",
                found.files(), found.bytes(), found.links(), found.different().size(), unreadable.size());
        System.exit(unreadable.isEmpty() && found.different().isEmpty() ? 0 : 1);
    }

    /** Stores a tree, except for one directory, and returns what could not be read. */
    List<String> addAll(Path root, Path except) throws IOException {
        List<String> unreadable = new ArrayList<>();
        Files.walkFileTree(root, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
                return directory.equals(except) ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path path, BasicFileAttributes attributes) {
                try {
                    if (attributes.isSymbolicLink()) {
                        store.put(
                                links, name(path), Files.readSymbolicLink(path).toString());
                    } else if (attributes.isRegularFile()) {
                        add(path);
                    } else {
                        unreadable.add(name(path) + ": a pipe, socket or device");
                    }
                    return FileVisitResult.CONTINUE;
                } catch (IOException failure) {
                    store.update(tx -> tx.deleteRange(chunks, Range.prefix(Tuple.of(name(path)))));
                    return visitFileFailed(path, failure);
                }
            }

            @Override
            public FileVisitResult visitFileFailed(Path path, IOException failure) {
                unreadable.add(name(path) + ": " + failure.getClass().getSimpleName());
                return FileVisitResult.CONTINUE;
            }
        });
        store.sync();
        return unreadable;
    }

    private void add(Path file) throws IOException {
        String name = name(file);
        long size = 0;
        try (InputStream in = Files.newInputStream(file)) {
            for (byte[] chunk = in.readNBytes(CHUNK_BYTES); chunk.length > 0; chunk = in.readNBytes(CHUNK_BYTES)) {
                putDeferred(chunks, Tuple.of(name, size), chunk);
                size += chunk.length;
            }
        }
        putDeferred(files, name, size);
    }

    /** A bulk load need not wait for each flush. A crash would lose only the last commits. */
    private <K, V> void putDeferred(Table<K, V> table, K key, V value) {
        try (Transaction tx = store.begin()) {
            tx.put(table, key, value);
            tx.commit(Durability.DEFERRED);
        }
    }

    Comparison compareAll() {
        List<String> different = new ArrayList<>();
        long fileCount = 0;
        long bytes = 0;
        long linkCount = 0;
        try (Cursor<String, Long> file = store.scan(files, Range.all());
                Cursor<String, String> link = store.scan(links, Range.all())) {
            for (; file.next(); fileCount++) {
                bytes += file.value();
                if (!sameFile(file.key())) {
                    different.add(file.key());
                }
            }
            for (; link.next(); linkCount++) {
                if (!sameLink(link.key(), link.value())) {
                    different.add(link.key());
                }
            }
        }
        return new Comparison(fileCount, bytes, linkCount, different);
    }

    private boolean sameFile(String name) {
        try (InputStream in = Files.newInputStream(path(name));
                Cursor<Tuple, byte[]> chunk = store.scan(chunks, Range.prefix(Tuple.of(name)))) {
            while (chunk.next()) {
                if (!Arrays.equals(chunk.value(), in.readNBytes(CHUNK_BYTES))) {
                    return false;
                }
            }
            return in.read() < 0;
        } catch (IOException gone) {
            return false;
        }
    }

    private static boolean sameLink(String name, String target) {
        try {
            return Files.readSymbolicLink(path(name)).toString().equals(target);
        } catch (IOException gone) {
            return false;
        }
    }

    private static String name(Path path) {
        return path.toUri().toString();
    }

    private static Path path(String name) {
        return Path.of(URI.create(name));
    }
}
