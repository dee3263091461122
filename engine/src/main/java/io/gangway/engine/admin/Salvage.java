package io.gangway.engine.admin;

import io.gangway.StoreException;
import io.gangway.engine.Engine;
import io.gangway.engine.StoreDirectory;
import io.gangway.engine.admin.Losses.LostCommits;
import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.MalformedException;
import io.gangway.engine.common.Errors;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.Settings;
import io.gangway.engine.common.Sizes;
import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.PageFiles;
import io.gangway.engine.page.Root;
import io.gangway.engine.page.RootFile;
import io.gangway.engine.record.HiddenKeys;
import io.gangway.engine.record.StoreRecord;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.io.Resources;
import io.gangway.io.Text;
import io.gangway.wal.core.LogRemains;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies what is readable of a damaged store into a new one: the newest tree, its runs from the oldest on, and then the
 * log's records over it. It only reads the source. Tables keep their ids, so prepared transactions come along. One
 * thread.
 */
public final class Salvage {
    /**
     * What was done.
     *
     * @param entries those of users' tables that came from pages; a key counts again for each run that has it
     * @param commits the log records that were applied after them
     * @param tables those of the copy
     */
    public record Result(long entries, long commits, List<TableSummary> tables, Losses losses) {
        /** Returns the lost keys, table by table. */
        public List<Losses.LostRange> lostRanges() {
            return losses.keys().stream().flatMap(lost -> lost.byTable(tables)).toList();
        }
    }

    private final Environment environment;
    private final Disk disk;
    private final Path source;
    private final LongConsumer progress;
    private final Losses losses = new Losses();
    private long entries;
    private long commits;
    private long nextLsn = 1;
    private long reachLsn;

    private Salvage(Environment environment, Path source, LongConsumer progress) {
        this.environment = environment;
        this.disk = environment.disk();
        this.source = source;
        this.progress = progress;
    }

    /** Salvages into a directory that is empty or absent. {@code progress} hears of the bytes of each entry copied. */
    public static Result run(Path source, Path target, LongConsumer progress) {
        return run(Environment.SYSTEM, source, target, progress);
    }

    static Result run(Environment environment, Path source, Path target, LongConsumer progress) {
        try {
            checkSource(environment.disk(), source);
            return new Salvage(environment, environment.disk().realPath(source), progress).into(target);
        } catch (IOException e) {
            throw Errors.of(e);
        }
    }

    private Result into(Path target) throws IOException {
        StoreDirectory.checkTarget(disk, source, target);
        try (Resources resources = new Resources()) {
            resources.add(StoreDirectory.lockRemains(disk, source));
            Root root = readRoot();
            int fileBlocks =
                    root == null ? (int) (Sizes.DEFAULT.pageFileBytes() / Disk.BLOCK_BYTES) : root.fileBlocks();
            PageRemains pages = new PageRemains(disk, source, fileBlocks, resources);
            Settings settings = Settings.defaults(target, environment, Sizes.DEFAULT);
            Result result;
            try (Engine engine = Engine.openToFill(settings, copy -> StoreDirectory.startSalvage(source, copy))) {
                copy(root, pages, new Rebuilder(engine));
                engine.checkpoint();
                result = new Result(entries, commits, new Admin(engine).tables(), losses);
            }
            StoreDirectory.finishFilling(StoreDirectory.Filling.SALVAGE, disk, target);
            return result;
        }
    }

    private static void checkSource(Disk disk, Path source) throws IOException {
        List<String> names = disk.listContent(source);
        if (names.stream().noneMatch(name -> PageFiles.isName(name) || name.equals(StoreDirectory.ROOT))) {
            throw new StoreException(Text.quote(source) + " holds no part of a store; check the path");
        }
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

    private void copy(@Nullable Root root, PageRemains pages, Rebuilder target) throws IOException {
        boolean clean = root != null && root.clean();
        copyPages(root, pages, (key, value, deadline) -> put(key, value, deadline, clean, target), target);
        target.flush();
        OptionalLong salt = root == null || root.identity() == null
                ? OptionalLong.empty()
                : OptionalLong.of(root.identity().logSalt());
        LogRemains log = LogRemains.read(
                environment, source.resolve(StoreDirectory.LOG), salt, (lsn, record) -> replay(lsn, record, target));
        skipTo(Math.max(log.lastLsn(), reachLsn) + 1);
        if (!clean) {
            losses.keys().removeIf(lost -> Keys.compare(lost.range().lower(), KeyRange.UNLOGGED.lower()) >= 0);
            losses.doubts().addAll(log.problems());
            losses.doubts()
                    .add("The store is not known to have been closed cleanly, so its unlogged tables are empty, and any"
                            + " commits after LSN " + (nextLsn - 1) + " that left no trace in the log are lost");
        }
        if (clean && log.hasForeignSegments()) {
            losses.doubts().add("The log belongs to another store, and was left out");
        }
        if (!losses.commits().isEmpty()) {
            losses.doubts().add("The keys of lost commits are unknown, and later commits may have relied on them");
        }
        doubtIfLost(
                HiddenKeys.PREPARED,
                "If any transactions were prepared, they may be lost, or be in doubt again although they were decided");
        doubtIfLost(HiddenKeys.HEURISTICS, "If any XA branches were decided by hand, the records of that may be lost");
        doubtIfLost(HiddenKeys.SEQUENCES, "Sequences, if there were any, may give numbers again that they have given");
        losses.doubts().addAll(target.mendCatalog());
    }

    /** Says what it means if keys of a hidden table are lost, since the list of lost ranges leaves those tables out. */
    private void doubtIfLost(int hiddenTable, String doubt) {
        KeyRange keys = KeyRange.ofTable(hiddenTable);
        if (losses.keys().stream()
                .anyMatch(lost -> !lost.range().intersect(keys).isEmpty())) {
            losses.doubts().add(doubt);
        }
    }

    private void copyPages(@Nullable Root root, PageRemains pages, TreeRemains.Sink sink, Rebuilder target) {
        Manifest manifest = root == null ? pages.newestManifest().orElse(null) : pages.manifest(root.manifest());
        TreeRemains remains = new TreeRemains(pages, manifest == null ? null : pages.map(manifest), sink, losses);
        if (manifest == null) {
            guessTree(root, pages, remains);
        } else {
            nextLsn = manifest.lsn() + 1;
            reachLsn = manifest.reachLsn();
            // The copy's time goes on from the source's, or expired keys would return if the clock is behind that.
            target.apply(StoreRecord.decode(Keys.EMPTY).at(manifest.point().timeMicros()));
            if (manifest.top() != null) {
                remains.readTree(manifest.top(), manifest.height());
            }
            for (int i = manifest.runs().size() - 1; i >= 0; i--) {
                // No record may have a key twice.
                target.flush();
                remains.readRun(manifest.runs().get(i));
            }
        }
        remains.finish();
        if (manifest != null && !manifest.runs().isEmpty() && !losses.keys().isEmpty()) {
            losses.doubts()
                    .add("Keys in the lost ranges may have older values, or may be there although they were deleted");
        }
    }

    private void guessTree(@Nullable Root root, PageRemains pages, TreeRemains remains) {
        losses.doubts()
                .add("The manifest is unreadable, so the tree's top page was guessed, and any keys may be missing;"
                        + " commits that are listed as lost may be in the tree");
        pages.newestTop(root == null ? Long.MAX_VALUE : root.manifest().generation())
                .ifPresent(top -> remains.readTree(top.pointer(), top.level() + 1));
        if (pages.haveRuns()) {
            losses.keys()
                    .add(new Losses.LostKeys(
                            TreeRemains.ALL, "the list of runs is lost, so any key may have an older value"));
        }
    }

    private void put(byte[] key, byte[] value, long deadline, boolean keepUnlogged, Rebuilder target) {
        if (key.length > 0 && Keys.isUnlogged(key) && !keepUnlogged) {
            return;
        }
        try {
            target.put(key, value, deadline);
        } catch (MalformedException e) {
            losses.doubts().add("An entry was left out, because the store " + e.getMessage());
            return;
        }
        entries += HiddenKeys.isHidden(Keys.table(key)) || value == Layer.DELETED ? 0 : 1;
        progress.accept(Batch.putBytes(key, value.length));
    }

    private void replay(long lsn, byte[] bytes, Rebuilder target) {
        if (lsn < nextLsn) {
            return;
        }
        StoreRecord record;
        try {
            record = StoreRecord.decode(bytes);
        } catch (MalformedException e) {
            // It leaves a gap in the LSNs, which is reported as a lost commit.
            return;
        }
        skipTo(lsn);
        target.apply(record);
        nextLsn++;
        commits++;
        progress.accept(bytes.length);
    }

    private void skipTo(long lsn) {
        if (lsn > nextLsn) {
            losses.commits().add(new LostCommits(nextLsn, lsn - 1));
            nextLsn = lsn;
        }
    }
}
