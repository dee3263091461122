package io.gangway.engine.state;

import io.gangway.engine.buffer.Buffer;
import io.gangway.engine.buffer.WriteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The buffers that the tree lacks, at one moment. Immutable, though the active one grows.
 *
 * @param sealed those that were applied since the last freeze and no longer change, newest first
 * @param all the active buffer, the sealed and then the frozen ones
 * @param sealedBytes what the sealed ones count towards the write buffer's size
 * @param largeBytes the part of that which is large commits
 * @param bufferHeapBytes the memory of the write buffers, but for the active one
 * @param largeHeapBytes the memory of the large commits
 */
record Unmerged(
        WriteBuffer active,
        List<Buffer> sealed,
        @Nullable Frozen frozen,
        List<Buffer> all,
        long sealedBytes,
        long largeBytes,
        long bufferHeapBytes,
        long largeHeapBytes) {

    /** Takes the least that a large commit counts. */
    static Unmerged of(WriteBuffer active, List<Buffer> sealed, @Nullable Frozen frozen, long layerBytes) {
        List<Buffer> all = new ArrayList<>(List.of(active));
        all.addAll(sealed);
        all.addAll(frozen == null ? List.of() : frozen.buffers());
        long small = 0;
        long large = 0;
        for (Buffer buffer : sealed) {
            if (buffer instanceof WriteBuffer written) {
                small += written.bytes();
            } else {
                large += Math.max(layerBytes, buffer.heapBytes());
            }
        }
        long bufferHeap = 0;
        long largeHeap = 0;
        for (Buffer buffer : all.subList(1, all.size())) {
            bufferHeap += buffer instanceof WriteBuffer ? buffer.heapBytes() : 0;
            largeHeap += buffer instanceof WriteBuffer ? 0 : buffer.heapBytes();
        }
        return new Unmerged(
                active, List.copyOf(sealed), frozen, List.copyOf(all), small + large, large, bufferHeap, largeHeap);
    }
}
