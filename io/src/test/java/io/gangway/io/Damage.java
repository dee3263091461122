package io.gangway.io;

import static io.gangway.io.Disk.BLOCK_BYTES;

import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Harms the stored bytes of one file of a {@link SimulatedDisk}, durably and behind its user's back. Thread-safe. */
public final class Damage {
    private final SimulatedDisk disk;
    private final Inode inode;

    Damage(SimulatedDisk disk, Inode inode) {
        this.disk = disk;
        this.inode = inode;
    }

    public byte[] read(long offset, int length) {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        synchronized (disk) {
            inode.cache().read(bytes, offset, length);
        }
        return bytes.array();
    }

    public void overwrite(long offset, byte[] bytes) {
        apply(blocks -> blocks.write(ByteBuffer.wrap(bytes), offset, bytes.length));
    }

    /** Flips one of the eight bits of a byte. */
    public void flipBit(long offset, int bit) {
        overwrite(offset, new byte[] {(byte) (read(offset, 1)[0] ^ (1 << bit))});
    }

    public void zeroBlock(long index) {
        overwrite(index * BLOCK_BYTES, new byte[BLOCK_BYTES]);
    }

    public void swapBlocks(long index, long otherIndex) {
        byte[] block = read(index * BLOCK_BYTES, BLOCK_BYTES);
        overwrite(index * BLOCK_BYTES, read(otherIndex * BLOCK_BYTES, BLOCK_BYTES));
        overwrite(otherIndex * BLOCK_BYTES, block);
    }

    public void truncate(long size) {
        apply(blocks -> blocks.resize(size));
    }

    private void apply(Consumer<Blocks> harm) {
        synchronized (disk) {
            inode.damage(harm);
        }
    }
}
