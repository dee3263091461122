package io.gangway.twophase;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gangway.CorruptionException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a branch in doubt. A forced one is stored, big-endian, as the branch's heuristic outcome:
 *
 * <pre>
 * | 1 if committed, else 0: 1 | prepared at, epoch seconds: 8 | and nanoseconds: 4 | reason: UTF-8 |
 * </pre>
 */
record InDoubtDetails(
        BranchId xid,
        Instant preparedAt,
        State state,
        @Nullable String reason) implements InDoubtBranch {
    private static final int HEADER_BYTES = 1 + Long.BYTES + Integer.BYTES;
    private static final int MAX_REASON_BYTES = 2000;

    static InDoubtDetails fromHeuristic(BranchId xid, byte[] heuristic) {
        ByteBuffer bytes = ByteBuffer.wrap(heuristic);
        try {
            State state = bytes.get() == 1 ? State.FORCED_COMMIT : State.FORCED_ROLLBACK;
            Instant preparedAt = Instant.ofEpochSecond(bytes.getLong(), bytes.getInt());
            return new InDoubtDetails(
                    xid, preparedAt, state, UTF_8.decode(bytes).toString());
        } catch (BufferUnderflowException | DateTimeException | ArithmeticException e) {
            throw new CorruptionException("The forced outcome of branch " + xid + " is malformed", e);
        }
    }

    /** Returns the heuristic outcome that forcing this branch leaves. */
    byte[] heuristic(boolean commit, String why) {
        byte[] text = why.getBytes(UTF_8);
        if (why.isBlank() || text.length > MAX_REASON_BYTES) {
            throw new IllegalArgumentException(
                    "Forcing a branch needs a reason that is not blank, of at most " + MAX_REASON_BYTES + " bytes");
        }
        return ByteBuffer.allocate(HEADER_BYTES + text.length)
                .put((byte) (commit ? 1 : 0))
                .putLong(preparedAt.getEpochSecond())
                .putInt(preparedAt.getNano())
                .put(text)
                .array();
    }

    boolean isForced() {
        return state != State.PREPARED;
    }
}
