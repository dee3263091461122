package io.gangway.engine.tools;

import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.engine.StoreDirectory;
import io.gangway.engine.common.Batch;
import io.gangway.engine.common.Errors;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Sizes;
import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.PageFiles;
import io.gangway.engine.page.Root;
import io.gangway.engine.page.RootFile;
import io.gangway.engine.tools.Losses.LostCommits;
import io.gangway.engine.tools.PageRemains.Found;
import io.gangway.engine.tx.Rebuilder;
import io.gangway.engine.tx.TableInfo;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.io.Resources;
import io.gangway.io.Text;
import io.gangway.wal.core.LogRemains;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies what is readable of a damaged store into a new one: the newest tree, and then the log's records over it. It
 * only reads the source. Tables keep their ids, so prepared transactions come along. One thread.
 */
public final class Salvage {
    /** No store opens beside a foreign file, so a copy that was cut short cannot be taken for a whole one. */
    private static final String UNFINISHED = "salvage-was-cut-short";

    private static final int BATCH_BYTES = 1 << 20;

    /**
     * What was done.
     *
     * @param entries those of users' tables that came from pages
     * @param commits the log records that were applied after them
     * @param tables the copy's tables, by id
     */
    public record Result(long entries, long commits, Map<Integer, TableInfo> tables, Losses losses) {}

    private final Disk disk = Environment.SYSTEM.disk();
    private final Path source;
    private final LongConsumer progress;
    private final Losses losses = new Losses();
    private final Set<Integer> tableIds = new TreeSet<>();
    private final ByteBuffer pending = Batch.allocate(BATCH_BYTES);
    private long entries;
    private long commits;
    private long nextLsn = 1;
    private long reachLsn;

    private Salvage(Path source, LongConsumer progress) {
        this.source = source;
        this.progress = progress;
    }

    /** Salvages into a directory that is empty or absent. {@code progress} hears of the bytes of each entry copied. */
    public static Result run(Path source, Path target, LongConsumer progress) {
        try {
            return new Salvage(source, progress).into(target);
        } catch (IOException e) {
            throw Errors.of(e);
        }
    }

    private Result into(Path target) throws IOException {
        checkDirectories(target);
        try (Resources resources = new Resources()) {
            resources.add(disk.lock(source, false));
            Root root = readRoot();
            int fileBlocks =
                    root == null ? (int) (Sizes.DEFAULT.pageFileBytes() / Disk.BLOCK_BYTES) : root.fileBlocks();
            PageRemains pages = new PageRemains(disk, source, fileBlocks, resources);
            Result result;
            try (Store store = Store.open(target)) {
                disk.open(target.resolve(UNFINISHED), Disk.Mode.CREATE).close();
                disk.syncDirectory(target);
                result = copy(root, pages, new Rebuilder(EngineAccess.of(store).transactions()));
                store.checkpoint();
            }
            disk.delete(target.resolve(UNFINISHED));
            disk.syncDirectory(target);
            return result;
        }
    }

    private void checkDirectories(Path target) throws IOException {
        List<String> names = disk.listContent(source);
        if (names.stream().noneMatch(name -> PageFiles.isName(name) || name.equals(StoreDirectory.ROOT))) {
            throw new StoreException(Text.quote(source) + " holds no part of a store; check the path");
        }
        StoreDirectory.checkTarget(disk, source, target);
    }

    private @Nullable Root readRoot() {
        try (RootFile file = new RootFile(disk, source.resolve(StoreDirectory.ROOT), Disk.Mode.READ)) {
            return file.read();
        } catch (IOException e) {
            losses.doubts()
                    .add("Neither copy of the root is readable, so the newest tree in the page files was taken;"
                            + " if a newer one is ruined too, the data is older than it should be");
            return null;
        }
    }

    private Result copy(@Nullable Root root, PageRemains pages, Rebuilder target) throws IOException {
        boolean clean = root != null && root.clean();
        copyTree(root, pages, new TreeRemains(pages, (key, value) -> put(key, value, clean, target), losses));
        flush(target);
        LogRemains log = LogRemains.read(
                Environment.SYSTEM, source.resolve(StoreDirectory.LOG), (lsn, record) -> replay(lsn, record, target));
        skipTo(Math.max(log.lastLsn(), reachLsn) + 1);
        if (!clean) {
            losses.keys().removeIf(lost -> Keys.isUnlogged(lost.range().lower()));
            losses.doubts().addAll(log.problems());
            losses.doubts()
                    .add("The store is not known to have been closed cleanly, so its unlogged tables are empty, and any"
                            + " commits after LSN " + (nextLsn - 1) + " that left no trace in the log are lost");
        }
        if (!losses.commits().isEmpty()) {
            losses.doubts().add("The keys of lost commits are unknown, and later commits may have relied on them");
        }
        KeyRange prepared = KeyRange.ofTable(Keys.PREPARED);
        if (losses.keys().stream()
                .anyMatch(lost -> !lost.range().intersect(prepared).isEmpty())) {
            losses.doubts().add("If any transactions were prepared, they may be lost");
        }
        for (String name : target.mendCatalog(tableIds)) {
            losses.doubts().add("A table lost its name and its codecs, and is now " + Text.quote(name));
        }
        return new Result(entries, commits, target.tables(), losses);
    }

    private void copyTree(@Nullable Root root, PageRemains pages, TreeRemains tree) {
        Manifest manifest = root == null ? pages.newestManifest().orElse(null) : pages.manifest(root.manifest());
        if (manifest == null) {
            losses.doubts()
                    .add("The manifest is unreadable, so the tree's top page was guessed, and any keys may be missing;"
                            + " commits that are listed as lost may be in the tree");
            pages.newestTop(root == null ? Long.MAX_VALUE : root.manifest().generation())
                    .ifPresent(top -> tree.read(top, null));
            return;
        }
        nextLsn = manifest.lsn() + 1;
        reachLsn = manifest.reachLsn();
        if (manifest.top() != null) {
            tree.read(new Found(manifest.top(), manifest.height() - 1), pages.map(manifest));
        }
    }

    private void put(byte[] key, byte[] value, boolean keepUnlogged, Rebuilder target) {
        if (Keys.isUnlogged(key) && !keepUnlogged) {
            return;
        }
        long bytes = Batch.putBytes(key, value.length);
        if (bytes > pending.remaining()) {
            flush(target);
        }
        ByteBuffer batch = bytes > BATCH_BYTES ? Batch.allocate(bytes) : pending;
        Batch.put(batch, key, value);
        if (batch != pending) {
            target.apply(batch.array());
        }
        tableIds.add(Keys.table(key));
        entries += Integer.compareUnsigned(Keys.table(key), Keys.FIRST_USER_TABLE) >= 0 ? 1 : 0;
        progress.accept(bytes);
    }

    private void flush(Rebuilder target) {
        if (pending.position() > 0) {
            target.apply(Arrays.copyOf(pending.array(), pending.position()));
            pending.clear();
        }
    }

    private void replay(long lsn, byte[] record, Rebuilder target) {
        if (lsn < nextLsn) {
            return;
        }
        try {
            for (Batch batch = new Batch(ByteBuffer.wrap(record)); batch.next(); ) {
                if (batch.kind() == Batch.Kind.PUT) {
                    tableIds.add(Keys.table(batch.key()));
                }
            }
        } catch (IllegalArgumentException e) {
            // Not a list of writes. The gap that it leaves is reported.
            return;
        }
        skipTo(lsn);
        target.apply(record);
        nextLsn++;
        commits++;
        progress.accept(record.length);
    }

    private void skipTo(long lsn) {
        if (lsn > nextLsn) {
            losses.commits().add(new LostCommits(nextLsn, lsn - 1));
            nextLsn = lsn;
        }
    }
}
