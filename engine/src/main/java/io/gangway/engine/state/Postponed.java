package io.gangway.engine.state;

import io.gangway.engine.buffer.WriteBuffer;
import io.gangway.engine.record.HiddenChange;
import io.gangway.engine.record.PreparedId;
import io.gangway.engine.record.PreparedState;
import io.gangway.engine.record.StoreRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The prepared transactions whose entries have been kept out of the write buffer. Used under the commit lock.
 *
 * <p>Most are resolved within milliseconds. Their entries and the deletes of those would fill the buffer about three
 * times as fast as their writes do, and so cause three times the checkpoints. The log has both records, so only a
 * checkpoint needs the entries of those that are still prepared.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>For the key of each member, the buffers and the tree together hold no entry. So its outcome need not delete
 *       one.
 *   <li>A checkpoint takes the entries of all members along, so that a root still holds everything through its LSN.
 *   <li>Nothing is postponed during a replay, since a root that was published part-way may hold the entry already.
 * </ol>
 */
final class Postponed {
    /** It bounds how long a checkpoint holds the commit lock to copy the entries. */
    private static final long MAX_BYTES = 1 << 20;

    /** An outcome is copied without its delete after it was logged, when nothing large may be allocated. */
    private static final int MAX_ENTRY_BYTES = 8 << 10;

    private final Map<PreparedId, PreparedState> members = new HashMap<>();
    private long limitBytes;
    private long bytes;

    /** From now on, postpones entries that would take up to so much of the write buffer together. */
    void begin(long bufferBytes) {
        limitBytes = Math.min(MAX_BYTES, bufferBytes);
    }

    /** Returns the logged writes of the next record that must go into the write buffer. */
    byte[] writesOf(StoreRecord record, PreparedSet before) {
        List<HiddenChange> changes = record.hiddenChanges();
        boolean kept = true;
        for (int i = 0; i < changes.size(); i++) {
            if (changes.get(i) instanceof HiddenChange.Resolved resolved) {
                kept = !remove(resolved.id());
            } else if (changes.get(i) instanceof HiddenChange.Prepared prepared) {
                PreparedState added = prepared.transaction();
                remove(added.id());
                kept = changes.size() > 1 || record.layer() != null || before.find(added.id()) != null || !add(added);
            }
        }
        return kept || changes.size() > 1 ? record.logged() : record.loggedForUsers();
    }

    private boolean add(PreparedState transaction) {
        boolean fits = bytesOf(transaction) <= MAX_ENTRY_BYTES && bytes + bytesOf(transaction) <= limitBytes;
        if (fits) {
            members.put(transaction.id(), transaction);
            bytes += bytesOf(transaction);
        }
        return fits;
    }

    private boolean remove(PreparedId id) {
        PreparedState member = members.remove(id);
        bytes -= member == null ? 0 : bytesOf(member);
        return member != null;
    }

    private static long bytesOf(PreparedState transaction) {
        return StoreRecord.bufferBytes(transaction.value().limit(), 1, 0);
    }

    /**
     * Returns the members' entries as of an LSN, or null if there are none. They get a buffer of their own, so that
     * running out of memory here changes nothing.
     */
    @Nullable
    WriteBuffer toBuffer(long lsn) {
        if (members.isEmpty()) {
            return null;
        }
        WriteBuffer buffer = new WriteBuffer(lsn - 1, null);
        members.values().forEach(member -> buffer.apply(lsn, member.toBatch()));
        return buffer;
    }

    /** Forgets all members, once their buffer is among the store's. */
    void clear() {
        members.clear();
        bytes = 0;
    }
}
