package io.gangway.cluster.ratis;

import io.gangway.engine.replica.Position;
import io.gangway.engine.replica.Replica;
import io.gangway.io.Environment;
import io.gangway.io.Text;
import io.gangway.io.Threads;
import io.gangway.io.Worker;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.jspecify.annotations.Nullable;

/** Replaces a node's store with a copy of another node's. Thread-safe, with one pull at a time. */
final class Puller implements Closeable {
    private static final Logger LOG = System.getLogger(Puller.class.getName());
    private static final int ATTEMPTS = 3;
    private static final long PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record Wish(String source, long firstInLog) {}

    /** The chunks that {@link Copies} hands out, as one stream. */
    private final class Download extends InputStream {
        private final String source;
        private final long copy = ThreadLocalRandom.current().nextLong();
        private ByteBuffer chunk = ByteBuffer.allocate(0);
        private int number;
        private boolean ended;

        Download(String source) {
            this.source = source;
        }

        private boolean fill() throws IOException {
            for (int attempt = 1; !chunk.hasRemaining() && !ended; attempt++) {
                try {
                    chunk = ask(number).getMessage().getContent().asReadOnlyByteBuffer();
                    number++;
                    ended = chunk.remaining() < Copies.CHUNK_BYTES;
                } catch (IOException e) {
                    if (attempt >= ATTEMPTS) {
                        throw e;
                    }
                }
            }
            return chunk.hasRemaining();
        }

        private RaftClientReply ask(int wanted) throws IOException {
            return peers.ask(
                    source,
                    Peers.message(
                            membership.groupId(),
                            RaftClientRequest.staleReadRequestType(-1),
                            Copies.question(copy, wanted)));
        }

        @Override
        public int read() throws IOException {
            return fill() ? chunk.get() & 0xFF : -1;
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            if (length > 0 && !fill()) {
                return -1;
            }
            int count = Math.min(length, chunk.remaining());
            chunk.get(target, offset, count);
            return count;
        }

        @Override
        public void close() {
            try {
                ask(Copies.GIVE_UP);
            } catch (IOException e) {
                LOG.log(Level.DEBUG, "The other node will let go of the copy by itself", e);
            }
        }
    }

    private final Replica replica;
    private final Membership membership;
    private final Peers peers;
    private final Trouble trouble;
    private final Worker worker = new Worker(Environment.SYSTEM, "cluster-copy", this::step);
    private final AtomicReference<@Nullable Wish> wish = new AtomicReference<>();
    private final ReentrantLock pulling = new ReentrantLock();
    private final AtomicLong pulled = new AtomicLong();

    Puller(Replica replica, Membership membership, Peers peers, Trouble trouble) {
        this.replica = replica;
        this.membership = membership;
        this.peers = peers;
        this.trouble = trouble;
    }

    /** Pulls in this thread. */
    void pull(String source) throws IOException {
        pulling.lock();
        try (Download download = new Download(source)) {
            trouble.note("it is pulling a copy of the store from " + source);
            replica.replace(download);
            pulled.incrementAndGet();
            trouble.clear();

        } finally {
            pulling.unlock();
        }
    }

    /** Says whether a log that begins at an index continues a store. */
    static boolean reaches(Position stored, long firstInLog) {
        return !stored.equals(Position.NONE) && stored.index() + 1 >= firstInLog;
    }

    /** Brings the store durably up to the start of a leader's log, in the background. */
    void pullSoon(String source, long firstInLog) {
        wish.set(new Wish(source, firstInLog));
        worker.wake();
    }

    private long step() {
        Wish wished = wish.getAndSet(null);
        try {
            if (wished != null && !reaches(replica.sync(), wished.firstInLog)) {
                pull(wished.source);
            }
        } catch (IOException | RuntimeException e) {
            trouble.warn("it cannot pull a copy of the store: " + Text.quote(e));
            Threads.park(PAUSE_NANOS);
            // If the leader still wants that, it asks again. Another leader may have the log that is needed.
            wish.set(null);
            trouble.clear();
        }
        return Worker.IDLE;
    }

    boolean isPulling() {
        return pulling.isLocked();
    }

    long pulled() {
        return pulled.get();
    }

    /** Waits for the pull under way, which ends soon once the connections are closed. */
    @Override
    public void close() {
        worker.close();
    }
}
