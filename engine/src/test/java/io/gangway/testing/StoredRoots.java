package io.gangway.testing;

import static io.gangway.io.Disk.BLOCK_BYTES;

import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.PageFiles;
import io.gangway.engine.page.Pointer;
import io.gangway.engine.page.Root;
import io.gangway.io.DirectBuffer;
import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The readable copies of the root in a store that is not open, and the manifest of the newest. */
public record StoredRoots(List<Root> copies, Manifest manifest) {
    /** Returns nothing if there is no store yet, or its manifest is unreadable, which opening it then reports. */
    public static Optional<StoredRoots> in(Disk disk, Path directory) {
        Path path = directory.resolve("root");
        try (DiskFile file = disk.open(path, Disk.Mode.READ);
                DirectBuffer buffer = new DirectBuffer(BLOCK_BYTES)) {
            ByteBuffer block = buffer.bytes();
            List<Root> copies = new ArrayList<>();
            for (long offset : new long[] {0, BLOCK_BYTES}) {
                if (file.readFully(block.clear(), offset)) {
                    Optional.ofNullable(Root.read(block, path)).ifPresent(copies::add);
                }
            }
            Root newest =
                    copies.stream().max(Comparator.comparing(Root::serial)).orElseThrow(IOException::new);
            Pointer location = newest.manifest();
            try (PageFiles files = new PageFiles(disk, directory, newest.fileBlocks(), false, 1)) {
                byte[] extent = new byte[location.length()];
                for (int at = 0; at < extent.length; at += BLOCK_BYTES) {
                    files.read(block.clear(), location.block() + at / BLOCK_BYTES);
                    block.get(0, extent, at, Math.min(BLOCK_BYTES, extent.length - at));
                }
                return Optional.ofNullable(Manifest.read(extent)).map(found -> new StoredRoots(copies, found));
            }
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Says whether a store's newest root was published in the middle of a checkpoint. */
    public static boolean isPartWay(Disk disk, Path directory) {
        return in(disk, directory).filter(StoredRoots::isPartWay).isPresent();
    }

    public static boolean haveRuns(Disk disk, Path directory) {
        return in(disk, directory)
                .filter(roots -> !roots.manifest.runs().isEmpty())
                .isPresent();
    }

    public boolean isPartWay() {
        return manifest.lsn() < manifest.reachLsn();
    }
}
