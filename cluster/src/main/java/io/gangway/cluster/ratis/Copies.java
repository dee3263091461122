package io.gangway.cluster.ratis;

import io.gangway.engine.replica.Position;
import io.gangway.engine.replica.Replica;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.util.IOUtils;

/**
 * Hands copies of the store to other nodes, a chunk for each question, through Ratis's own port. Thread-safe.
 *
 * <p>A question is empty if it only asks whether this node is there. Otherwise it is a big-endian u64 that the asker
 * has drawn for the copy, and the i32 number of a chunk, or -1 to give up. A chunk that is not full is the last.
 */
final class Copies implements Closeable {
    static final int CHUNK_BYTES = 1 << 20;
    static final int GIVE_UP = -1;

    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** One copy. It keeps its last chunk, since the answer may have been lost. */
    private static final class Transfer {
        final InputStream export;
        final long beganNanos = System.nanoTime();
        volatile long askedNanos = beganNanos;
        private int number = -1;
        private byte[] chunk = new byte[0];

        Transfer(InputStream export) {
            this.export = export;
        }

        synchronized byte[] chunk(int wanted) throws IOException {
            askedNanos = System.nanoTime();
            if (wanted == number + 1) {
                // A read that fails has lost a part, so no later question may be answered.
                number = Integer.MIN_VALUE;
                chunk = export.readNBytes(CHUNK_BYTES);
                number = wanted;
            } else if (wanted != number) {
                throw new IOException("Chunk " + wanted + " of the copy is not at hand");
            }
            return chunk;
        }
    }

    private final Replica replica;
    private final Map<Long, Transfer> transfers = new ConcurrentHashMap<>();
    private volatile long neededUntilNanos = System.nanoTime();

    Copies(Replica replica) {
        this.replica = replica;
    }

    static byte[] question(long copy, int chunk) {
        return ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
                .putLong(copy)
                .putInt(chunk)
                .array();
    }

    byte[] answer(ByteBuffer question) throws IOException {
        if (!question.hasRemaining()) {
            return new byte[0];
        }
        long copy = question.getLong();
        int chunk = question.getInt();
        if (chunk == GIVE_UP) {
            end(copy);
            return new byte[0];
        }
        if (replica.storedPosition().equals(Position.NONE)) {
            throw new IOException("The cluster is being founded");
        }
        Transfer transfer = chunk == 0
                ? transfers.computeIfAbsent(copy, fresh -> new Transfer(replica.export()))
                : transfers.get(copy);
        if (transfer == null) {
            throw new IOException("The copy was given up");
        }
        return transfer.chunk(chunk);
    }

    /**
     * Ends a transfer, and keeps the log for as long again as it took, plus two seconds. The other node needs that time
     * to verify its copy and to swap it in.
     */
    private void end(long copy) {
        Transfer transfer = transfers.get(copy);
        if (transfer != null) {
            long now = System.nanoTime();
            neededUntilNanos =
                    now + Math.max(neededUntilNanos - now, now - transfer.beganNanos + TimeUnit.SECONDS.toNanos(2));
            transfers.remove(copy);
            IOUtils.cleanup(null, transfer.export);
        }
    }

    /** Lets go of the copies that nobody asks for any more, since each keeps old pages. */
    void expire() {
        transfers.forEach((copy, transfer) -> {
            if (System.nanoTime() - transfer.askedNanos > IDLE_NANOS) {
                end(copy);
            }
        });
    }

    /** Says whether another node will go on from a copy, so that the log must not be purged. */
    boolean needLog() {
        return !transfers.isEmpty() || System.nanoTime() - neededUntilNanos < 0;
    }

    @Override
    public void close() {
        transfers.keySet().forEach(this::end);
    }
}
