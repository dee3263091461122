package io.gangway.jmh.latency;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.ExecutionException;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/**
 * Another user of the disk, which writes and syncs without a pause for 0.7 s in every 2.3 s. That period divides no
 * whole number of seconds that is in use, so the bursts meet checkpoints at every stage. One thread controls it.
 */
public final class Neighbour implements AutoCloseable {
    private static final double PERIOD_SECONDS = 2.3;
    private static final long BURST_NANOS = 700_000_000;

    private final Recorder syncMicros = new Recorder(3);
    private final FileChannel file;
    private final ByteBuffer piece;
    private final long recordFrom;
    private final Load bursts;

    /** Starts flooding a new file, with so many bytes in each sync. */
    public Neighbour(Path path, int pieceBytes, double warmupSeconds) throws Exception {
        file = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        piece = ByteBuffer.allocateDirect(pieceBytes);
        recordFrom = System.nanoTime() + (long) (warmupSeconds * 1e9);
        bursts = new Load(1, 1 / PERIOD_SECONDS, () -> this::burst);
    }

    private void burst() throws IOException {
        long end = System.nanoTime() + BURST_NANOS;
        for (long start = System.nanoTime(); start - end < 0; start = System.nanoTime()) {
            file.write(piece.clear(), 0);
            file.force(false);
            if (start - recordFrom >= 0) {
                syncMicros.recordValue((System.nanoTime() - start) / 1000);
            }
        }
    }

    /** Returns the microseconds that each write and sync took since the warm-up, or the last call. */
    public Histogram take() {
        return syncMicros.getIntervalHistogram();
    }

    @Override
    public void close() throws IOException, ExecutionException, InterruptedException {
        try (file) {
            bursts.close();
        }
    }
}
