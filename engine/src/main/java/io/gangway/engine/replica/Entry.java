package io.gangway.engine.replica;

import io.gangway.StoreException;
import io.gangway.engine.batch.Batch;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/**
 * One member's batch of requests, as the cluster's log holds it. Without requests it is a barrier.
 *
 * <pre>
 *  0  u8   format version
 *  1  u64  and u64, the member's id, high half first
 * 17  i64  its incarnation, which is higher at each opening
 * 25  i64  the batch's number within that
 * 33  i64  the member's time, in microseconds since 1970
 * 41  i64  an LSN that it has applied, and u64 its hash of the verdicts through that
 * 57  each {@link Request}, after its u32 length
 * </pre>
 */
record Entry(
        UUID member, long incarnation, long number, long timeMicros, Agreement.Point seen, List<ByteBuffer> requests) {
    private static final byte VERSION = 1;
    private static final int REQUESTS = 57;

    byte[] encode() {
        long size = REQUESTS
                + requests.stream()
                        .mapToLong(request -> Integer.BYTES + request.remaining())
                        .sum();
        ByteBuffer bytes = putMember(Batch.allocate(size).put(VERSION), member);
        bytes.putLong(incarnation)
                .putLong(number)
                .putLong(timeMicros)
                .putLong(seen.lsn())
                .putLong(seen.hash());
        requests.forEach(request -> bytes.putInt(request.remaining()).put(request.duplicate()));
        return bytes.array();
    }

    /**
     * Returns an entry whose requests are views of the bytes, or throws {@link StoreException}. It checks every request
     * too, so that a leader can refuse what would stop each member that applies it.
     */
    static Entry decode(byte[] encoded) {
        if (encoded.length > 0 && encoded[0] != VERSION) {
            throw new StoreException("An entry of the cluster's log has format version " + (encoded[0] & 0xFF)
                    + ", and this Gangway knows only " + VERSION + "; run a newer Gangway on this node");
        }
        try {
            ByteBuffer bytes =
                    ByteBuffer.wrap(encoded).order(ByteOrder.LITTLE_ENDIAN).position(1);
            Entry entry = new Entry(
                    member(bytes),
                    bytes.getLong(),
                    bytes.getLong(),
                    bytes.getLong(),
                    new Agreement.Point(bytes.getLong(), bytes.getLong()),
                    new ArrayList<>());
            while (bytes.hasRemaining()) {
                entry.requests.add(take(bytes, bytes.getInt()));
            }
            require(entry.timeMicros >= 0, "has a time before 1970");
            entry.requests.forEach(Request::decode);
            return entry;
        } catch (BufferUnderflowException | IndexOutOfBoundsException | IllegalArgumentException e) {
            throw malformed(e);
        }
    }

    /** Throws {@link StoreException} unless a condition holds. The problem ends a sentence about the entry. */
    static void require(boolean condition, String problem) {
        if (!condition) {
            throw new StoreException("An entry of the cluster's log " + problem);
        }
    }

    static StoreException malformed(RuntimeException cause) {
        return new StoreException("An entry of the cluster's log is malformed", cause);
    }

    /** Returns a view of the next bytes, and moves past them. */
    static ByteBuffer take(ByteBuffer bytes, int length) {
        ByteBuffer part = bytes.slice(bytes.position(), length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.position(bytes.position() + length);
        return part;
    }

    /** Returns a copy of the next bytes, and moves past them. */
    static byte[] copy(ByteBuffer bytes, int length) {
        ByteBuffer part = take(bytes, length);
        return Arrays.copyOfRange(part.array(), part.arrayOffset(), part.arrayOffset() + length);
    }

    static UUID member(ByteBuffer bytes) {
        return new UUID(bytes.getLong(), bytes.getLong());
    }

    static ByteBuffer putMember(ByteBuffer bytes, UUID member) {
        return bytes.putLong(member.getMostSignificantBits()).putLong(member.getLeastSignificantBits());
    }
}
