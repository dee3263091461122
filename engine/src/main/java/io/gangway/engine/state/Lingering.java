package io.gangway.engine.state;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Counts the memory that a thread still refers to, although the store has let go of it. Thread-safe.
 *
 * <p>A committer refers to its large record until its call returns, which may be long after a checkpoint has merged it,
 * and the checkpoint refers to its buffers until it has tidied up. Without this, others would be given that memory
 * meanwhile.
 */
public final class Lingering {
    /** One committer's references. Closing it says that they are about to go. */
    public final class Hold implements AutoCloseable {
        private final long lsn;
        private final long layerBytes;
        private final long ownBytes;

        private Hold(long lsn, long layerBytes, long ownBytes) {
            this.lsn = lsn;
            this.layerBytes = layerBytes;
            this.ownBytes = ownBytes;
        }

        @Override
        public void close() {
            holds.remove(this);
        }
    }

    private final Queue<Hold> holds = new ConcurrentLinkedQueue<>();
    private volatile long mergedLsn;
    private volatile long mergedBytes;

    /** Notes a large commit's layer, which counts here once it is merged, and what else its committer has. */
    public Hold hold(long lsn, long layerBytes, long ownBytes) {
        Hold hold = new Hold(lsn, layerBytes, ownBytes);
        holds.add(hold);
        return hold;
    }

    void merged(Frozen frozen) {
        mergedBytes = frozen.heapBytes();
        mergedLsn = frozen.lastLsn();
    }

    /** Notes that the checkpoint no longer refers to the buffers that it merged. */
    public void checkpointEnded() {
        mergedBytes = 0;
    }

    long bytes() {
        if (holds.isEmpty()) {
            return mergedBytes;
        }
        long own = 0;
        long layers = 0;
        for (Hold hold : holds) {
            own += hold.ownBytes;
            layers += hold.lsn <= mergedLsn ? hold.layerBytes : 0;
        }
        // The layers are usually among the buffers that were merged last.
        return own + Math.max(layers, mergedBytes);
    }
}
