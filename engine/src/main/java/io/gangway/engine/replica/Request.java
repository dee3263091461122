package io.gangway.engine.replica;

import io.gangway.StoreException;
import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.MalformedException;
import io.gangway.engine.common.Keys;
import io.gangway.engine.record.HiddenKeys;
import io.gangway.engine.record.PreparedId;
import io.gangway.engine.record.PreparedState;
import io.gangway.wal.core.Payload;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a member asks of the cluster. Each begins with a u8 for its kind.
 *
 * <pre>
 * 1 commit     u8 1 if it ends its member's turn, i64 its snapshot's LSN, u32 length and {@link Evidence}, a record
 * 2 resolve    u8 1 for XA, u8 1 to commit, i64 and u32 when it was prepared, u16 length and the id, any heuristic
 * 3 piece      u32 its offset in a commit that is too large for one entry, u32 that commit's length, the bytes
 * 4 take turn  each table's u32 id
 * 5 end turn   the member's id
 * 6 start      nothing
 * </pre>
 */
sealed interface Request {
    /**
     * The size of a piece, and the most that a batch of several requests holds. In a small heap, G1 would give an array
     * of 512 KiB or more whole regions of its own, and each entry is copied several times.
     */
    int PIECE_BYTES = 480 << 10;

    byte COMMIT = 1;
    byte RESOLVE = 2;
    byte PIECE = 3;
    byte TAKE_TURN = 4;
    byte END_TURN = 5;
    byte START = 6;

    /** A record, to be applied if what its transaction saw is still so. A prepare is one too. */
    record Write(boolean endsTurn, long snapshotLsn, ByteBuffer evidence, ByteBuffer record) implements Request {
        private static final int EVIDENCE = 2 + Long.BYTES + Integer.BYTES;

        static ByteBuffer encode(boolean endsTurn, long snapshotLsn, byte[] evidence, Payload record) {
            ByteBuffer bytes = Batch.allocate((long) EVIDENCE + evidence.length + record.length());
            bytes.put(COMMIT)
                    .put(flag(endsTurn))
                    .putLong(snapshotLsn)
                    .putInt(evidence.length)
                    .put(evidence);
            record.copyTo(bytes, 0, record.length());
            return bytes.flip();
        }

        private static Write decode(ByteBuffer bytes) {
            Write write = new Write(
                    nextFlag(bytes),
                    bytes.getLong(),
                    Entry.take(bytes, bytes.getInt()),
                    Entry.take(bytes, bytes.remaining()));
            Evidence.check(write.evidence);
            for (Batch each = new Batch(write.record); each.next(); ) {
                if (HiddenKeys.isHidden(each.table())) {
                    checkHidden(each);
                }
            }
            return write;
        }

        private static void checkHidden(Batch write) {
            Entry.require(write.kind() != Batch.Kind.CLEAR, "deletes a range of hidden keys");
            Entry.require(write.table() != HiddenKeys.CLUSTER, "writes to the cluster's own table");
            HiddenKeys.decode(write.key(), write.kind() == Batch.Kind.PUT ? write.valueInPlace() : null);
        }
    }

    /**
     * The outcome of a prepared transaction. The time of the prepare tells that transaction from a later one with the
     * same id.
     */
    record Resolve(PreparedId id, Instant preparedAt, boolean commit, byte @Nullable [] heuristic) implements Request {
        private static final int ID = 3 + Long.BYTES + Integer.BYTES + Short.BYTES;

        ByteBuffer encode() {
            byte[] last = heuristic == null ? Keys.EMPTY : heuristic;
            return Batch.allocate((long) ID + id.bytes().length + last.length)
                    .put(RESOLVE)
                    .put(flag(id.space() == PreparedId.Space.XA))
                    .put(flag(commit))
                    .putLong(preparedAt.getEpochSecond())
                    .putInt(preparedAt.getNano())
                    .putChar((char) id.bytes().length)
                    .put(id.bytes())
                    .put(last)
                    .flip();
        }

        private static Resolve decode(ByteBuffer bytes) {
            PreparedId.Space space = nextFlag(bytes) ? PreparedId.Space.XA : PreparedId.Space.USER;
            boolean commit = nextFlag(bytes);
            Instant preparedAt = Instant.ofEpochSecond(bytes.getLong(), bytes.getInt());
            PreparedId id = new PreparedId(space, Entry.copy(bytes, bytes.getChar()));
            return new Resolve(
                    id,
                    preparedAt,
                    commit,
                    bytes.hasRemaining() ? PreparedState.checkHeuristic(Entry.copy(bytes, bytes.remaining())) : null);
        }
    }

    /** A part of a commit. It is alone in its entry. */
    record Piece(int offset, int total, ByteBuffer bytes) implements Request {
        ByteBuffer encode() {
            return Batch.allocate(1L + 2 * Integer.BYTES + bytes.remaining())
                    .put(PIECE)
                    .putInt(offset)
                    .putInt(total)
                    .put(bytes.duplicate())
                    .flip();
        }

        /** The checks also ensure that no commit is longer than the pieces that were really sent. */
        private static Piece decode(ByteBuffer bytes) {
            Piece piece = new Piece(bytes.getInt(), bytes.getInt(), Entry.take(bytes, bytes.remaining()));
            Entry.require(
                    piece.total > PIECE_BYTES
                            && piece.offset >= 0
                            && piece.offset < piece.total
                            && piece.offset % PIECE_BYTES == 0
                            && piece.bytes.remaining() == Math.min(PIECE_BYTES, piece.total - piece.offset),
                    "has a piece that does not fit its commit");
            return piece;
        }

        boolean isLast() {
            return offset + bytes.remaining() == total;
        }
    }

    /** Queues its member for the turn, or changes the tables that its place guards. */
    record TakeTurn(Set<Integer> tables) implements Request {
        ByteBuffer encode() {
            ByteBuffer bytes =
                    Batch.allocate(1L + (long) Integer.BYTES * tables.size()).put(TAKE_TURN);
            tables.forEach(bytes::putInt);
            return bytes.flip();
        }

        private static TakeTurn decode(ByteBuffer bytes) {
            Set<Integer> tables = new TreeSet<>();
            while (bytes.hasRemaining()) {
                tables.add(bytes.getInt());
            }
            return new TakeTurn(tables);
        }
    }

    /** Takes a member out of the queue for the turn. Any member may ask for that. */
    record EndTurn(UUID member) implements Request {
        ByteBuffer encode() {
            return Entry.putMember(Batch.allocate(1L + 2 * Long.BYTES).put(END_TURN), member)
                    .flip();
        }
    }

    /** Says that all of a new cluster's members have joined, so that commits may begin. */
    record Start() implements Request {
        ByteBuffer encode() {
            return Batch.allocate(1).put(START).flip();
        }
    }

    /** Returns a request whose buffers are views of these bytes, or throws {@link StoreException}. */
    static Request decode(ByteBuffer encoded) {
        ByteBuffer bytes = encoded.slice().order(ByteOrder.LITTLE_ENDIAN);
        try {
            Request request = next(bytes);
            Entry.require(!bytes.hasRemaining(), "has a request that is too long");
            return request;
        } catch (BufferUnderflowException
                | IndexOutOfBoundsException
                | IllegalArgumentException
                | DateTimeException
                | ArithmeticException
                | MalformedException e) {
            throw Entry.malformed(e);
        }
    }

    private static Request next(ByteBuffer bytes) {
        byte kind = bytes.get();
        return switch (kind) {
            case COMMIT -> Write.decode(bytes);
            case RESOLVE -> Resolve.decode(bytes);
            case PIECE -> Piece.decode(bytes);
            case TAKE_TURN -> TakeTurn.decode(bytes);
            case END_TURN -> new EndTurn(Entry.member(bytes));
            case START -> new Start();
            default ->
                throw new StoreException("An entry of the cluster's log has a request of the unknown kind " + kind
                        + "; run a newer Gangway on this node");
        };
    }

    private static boolean nextFlag(ByteBuffer bytes) {
        byte flag = bytes.get();
        Entry.require(flag == 0 || flag == 1, "has a request with an unknown flag");
        return flag == 1;
    }

    private static byte flag(boolean value) {
        return (byte) (value ? 1 : 0);
    }
}
