package io.gangway.engine.tree;

import io.gangway.engine.page.Heat;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.Pointer;
import io.gangway.io.Threads;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;

/**
 * Reads the leaves that a merge is about to need, several at a time, and in one request where they lie together. One
 * thread uses it.
 */
final class ReadAhead implements AutoCloseable {
    private static final int LEAVES_PER_TASK = 16;

    private final PageReader reader;
    private final Executor executor;
    private final int pieceBytes;
    private final Map<Pointer, FutureTask<Map<Pointer, byte[]>>> started = new HashMap<>();

    ReadAhead(PageReader reader, Executor executor, int pieceBytes) {
        this.pieceBytes = pieceBytes;
        this.reader = reader;
        this.executor = executor;
    }

    /** Starts on the leaves of a branch. */
    void start(List<Pointer> leaves) {
        close();
        List<Pointer> uncached = leaves.stream()
                .filter(leaf -> reader.heat(leaf) == Heat.UNCACHED)
                .toList();
        int perTask = Math.min(LEAVES_PER_TASK, 2 + uncached.size() / TreeMerger.READERS);
        for (int from = 0, to; from < uncached.size(); from = to) {
            to = Math.max(Math.min(uncached.size(), from + perTask), reader.endOfPiece(uncached, from, pieceBytes));
            List<Pointer> part = uncached.subList(from, to);
            FutureTask<Map<Pointer, byte[]>> task = new FutureTask<>(() -> read(part));
            part.forEach(leaf -> started.put(leaf, task));
            // The merge needs the first few at once, so it reads them itself.
            if (from > 0) {
                executor.execute(task);
            }
        }
    }

    private Map<Pointer, byte[]> read(List<Pointer> leaves) {
        Map<Pointer, byte[]> pages = new HashMap<>();
        Iterator<byte[]> copies = reader.readOnce(leaves, pieceBytes).iterator();
        leaves.forEach(leaf -> pages.put(leaf, copies.next()));
        return pages;
    }

    /** Returns a page's bytes, whether or not they were read ahead. */
    byte[] take(Pointer page) {
        FutureTask<Map<Pointer, byte[]>> task = started.remove(page);
        byte[] bytes = task == null ? null : await(task).get(page);
        return bytes == null ? reader.readOnce(page) : bytes;
    }

    private static Map<Pointer, byte[]> await(FutureTask<Map<Pointer, byte[]>> task) {
        // This does nothing if another thread has begun it.
        task.run();
        try {
            return Threads.await(task);
        } catch (ExecutionException e) {
            // The merge reads the page itself, and meets the failure there.
            return Map.of();
        }
    }

    /** Waits for the reads under way, so that none outlives the merge. */
    @Override
    public void close() {
        started.values().forEach(ReadAhead::await);
        started.clear();
    }
}
