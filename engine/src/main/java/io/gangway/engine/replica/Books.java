package io.gangway.engine.replica;

import io.gangway.CorruptionException;
import io.gangway.StoreException;
import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.SplitMix;
import io.gangway.engine.record.HiddenKeys;
import io.gangway.engine.view.Scan;
import io.gangway.engine.view.Views;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The cluster's hidden table, which holds all that verdicts depend on beside the users' data. Each change is made both
 * here and in the writes of the entry's record. One thread at a time.
 *
 * <pre>
 * key                               value
 * u8 0                              i64 term, i64 index, u64 hash of all verdicts, u8 flags: 1 started, 2 seeded
 * u8 1                              the {@link TurnQueue}
 * u8 2, a member's id               i64 incarnation and i64 number of its last batch, and each u32 {@link Verdict}
 * u8 3, a member's id, u32 offset   a piece of a commit
 * </pre>
 */
final class Books {
    private static final byte PROGRESS = 0;
    private static final byte TURNS = 1;
    private static final byte SENDER = 2;
    private static final byte PIECE = 3;

    private static final int STARTED = 1;
    private static final int SEEDED = 2;

    /** A member's last batch. */
    record Sender(long incarnation, long number, int[] verdicts) {}

    private final Map<UUID, Sender> senders = new HashMap<>();
    private final Map<UUID, Integer> uploadedBytes = new HashMap<>();
    private Position position = Position.NONE;
    private TurnQueue turns = TurnQueue.EMPTY;
    private long hash;
    private int flags;

    Books(Views views) {
        try (Scan scan = views.scan(KeyRange.ofTable(HiddenKeys.CLUSTER), Direction.FORWARD)) {
            while (scan.next()) {
                load(littleEndian(scan.userKey()), littleEndian(scan.value()));
            }
        } catch (BufferUnderflowException e) {
            throw new CorruptionException("The cluster's own entries in the store are malformed", e);
        }
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private void load(ByteBuffer key, ByteBuffer value) {
        switch (key.get()) {
            case PROGRESS -> {
                position = new Position(value.getLong(), value.getLong());
                hash = value.getLong();
                flags = value.get();
            }
            case TURNS -> turns = TurnQueue.decode(value);
            case SENDER -> {
                Sender sender =
                        new Sender(value.getLong(), value.getLong(), new int[value.remaining() / Integer.BYTES]);
                value.asIntBuffer().get(sender.verdicts);
                senders.put(Entry.member(key), sender);
            }
            case PIECE -> uploadedBytes.merge(Entry.member(key), value.remaining(), Integer::sum);
            default -> throw new StoreException("The store holds entries of a cluster that need a newer Gangway");
        }
    }

    Position position() {
        return position;
    }

    long hash() {
        return hash;
    }

    boolean isStarted() {
        return (flags & STARTED) != 0;
    }

    boolean isSeeded() {
        return (flags & SEEDED) != 0;
    }

    void start() {
        flags |= STARTED;
    }

    TurnQueue turns() {
        return turns;
    }

    void setTurns(TurnQueue queue, PackedBatch writes) {
        if (queue != turns) {
            turns = queue;
            writes.put(Keys.of(HiddenKeys.CLUSTER, new byte[] {TURNS}), queue.encode(), Deadline.NONE);
        }
    }

    @Nullable
    Sender sender(UUID member) {
        return senders.get(member);
    }

    /** Says whether a batch is newer than its member's last. If not, it is a repeat, or from before a restart. */
    boolean isNew(Entry entry) {
        Sender last = senders.get(entry.member());
        return last == null
                || entry.incarnation() > last.incarnation
                || (entry.incarnation() == last.incarnation && entry.number() > last.number);
    }

    /**
     * At the first batch of a member's new incarnation, drops its place in the queue for the turn, and all stored
     * pieces. The other members' pieces go too, since a removed member would leave its own for ever. A member that was
     * still sending begins again.
     */
    void begin(Entry entry, PackedBatch writes) {
        Sender last = senders.get(entry.member());
        if (last == null || last.incarnation != entry.incarnation()) {
            setTurns(turns.without(entry.member()), writes);
            List.copyOf(uploadedBytes.keySet()).forEach(member -> dropPieces(member, writes));
        }
    }

    /** Notes an entry's verdicts, in the record that will have an LSN. */
    void end(Entry entry, Position at, long lsn, int[] verdicts, PackedBatch writes) {
        // Only a seed leaves a store with records before the first entry.
        flags |= position.equals(Position.NONE) && lsn > 1 ? SEEDED : 0;
        position = at;
        hash = SplitMix.mix(hash + lsn);
        ByteBuffer sender = Batch.allocate(2L * Long.BYTES + (long) Integer.BYTES * verdicts.length);
        sender.putLong(entry.incarnation()).putLong(entry.number());
        for (int verdict : verdicts) {
            hash = SplitMix.mix(hash + verdict + 1);
            sender.putInt(verdict);
        }
        senders.put(entry.member(), new Sender(entry.incarnation(), entry.number(), verdicts));
        writes.put(keyOf(SENDER, entry.member(), 0).array(), sender.array(), Deadline.NONE);
        ByteBuffer progress = Batch.allocate(3 * Long.BYTES + 1)
                .putLong(at.term())
                .putLong(at.index())
                .putLong(hash);
        writes.put(
                Keys.of(HiddenKeys.CLUSTER, new byte[] {PROGRESS}),
                progress.put((byte) flags).array(),
                Deadline.NONE);
    }

    /** Says whether a piece is the first of its commit, or all before it are here. */
    boolean expects(UUID member, Request.Piece piece) {
        return piece.offset() == 0 || piece.offset() == uploadedBytes.getOrDefault(member, 0);
    }

    void addPiece(UUID member, Request.Piece piece, PackedBatch writes) {
        if (piece.offset() == 0) {
            dropPieces(member, writes);
        }
        uploadedBytes.put(member, piece.offset() + piece.bytes().remaining());
        writes.put(
                keyOfPiece(member, piece.offset()),
                Entry.copy(piece.bytes().duplicate(), piece.bytes().remaining()),
                Deadline.NONE);
    }

    /** Returns the commit that a last piece completes, and removes the others. */
    ByteBuffer assemble(UUID member, Request.Piece last, Stored stored, PackedBatch writes) {
        ByteBuffer whole = Batch.allocate(last.total());
        while (whole.position() < last.offset()) {
            whole.put(Objects.requireNonNull(stored.get(keyOfPiece(member, whole.position())), "a piece is missing"));
        }
        dropPieces(member, writes);
        return whole.put(last.bytes().duplicate()).flip();
    }

    private void dropPieces(UUID member, PackedBatch writes) {
        int bytes = Objects.requireNonNullElse(uploadedBytes.remove(member), 0);
        for (int offset = 0; offset < bytes; offset += Request.PIECE_BYTES) {
            writes.put(keyOfPiece(member, offset), Layer.DELETED, Deadline.NONE);
        }
    }

    private static byte[] keyOfPiece(UUID member, int offset) {
        return keyOf(PIECE, member, Integer.BYTES).putInt(offset).array();
    }

    private static ByteBuffer keyOf(byte kind, UUID member, int moreBytes) {
        ByteBuffer key = Batch.allocate(Keys.TABLE_BYTES + 1L + 2 * Long.BYTES + moreBytes);
        return Entry.putMember(key.put(Keys.of(HiddenKeys.CLUSTER, Keys.EMPTY)).put(kind), member);
    }
}
