package io.gangway.engine.page;

import io.gangway.io.DirectBuffer;
import io.gangway.io.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Overwrites free blocks with zeros, since they hold what was deleted or replaced. One thread, between generations. */
final class Wiper implements Closeable {
    private static final int READ_BLOCKS = 16;
    private static final ByteBuffer ZEROS =
            ByteBuffer.allocate(Disk.BLOCK_BYTES).asReadOnlyBuffer();

    private final PageFiles files;
    private final FreeSpace space;
    private final SliceWriter writer;
    private final DirectBuffer buffer = new DirectBuffer(READ_BLOCKS * Disk.BLOCK_BYTES);

    Wiper(PageFiles files, FreeSpace space, SliceWriter writer) {
        this.files = files;
        this.space = space;
        this.writer = writer;
    }

    /** See {@link PageStore#wipe}. The files must have been cut off after the last block that is taken. */
    @Nullable
    Long wipe(long from, BooleanSupplier endEarly) throws IOException {
        long end = files.endBlock();
        long block = space.nextFree(from);
        for (boolean goesOn = true; goesOn && block < end; goesOn = !endEarly.getAsBoolean()) {
            long count = Math.min(Math.min(READ_BLOCKS, space.nextTaken(block) - block), files.storedBlocksFrom(block));
            wipe(block, (int) count);
            block = space.nextFree(block + (count > 0 ? count : files.blocksLeftIn(block)));
        }
        writer.sync();
        if (block < end) {
            return block;
        }
        writer.sync(files.directory(), files::syncEnd);
        return null;
    }

    /** A block of zeros is left alone. It may never have been written, and would then need new space. */
    private void wipe(long first, int count) throws IOException {
        if (count > 0) {
            files.read(buffer.bytes().clear().limit(count * Disk.BLOCK_BYTES), first);
        }
        for (int i = 0; i < count; i++) {
            if (!buffer.bytes().slice(i * Disk.BLOCK_BYTES, Disk.BLOCK_BYTES).equals(ZEROS)) {
                writer.write(first + i, ZEROS);
            }
        }
    }

    @Override
    public void close() {
        buffer.close();
    }
}
