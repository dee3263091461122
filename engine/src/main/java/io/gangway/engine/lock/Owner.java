package io.gangway.engine.lock;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A transaction, as the {@link LockTable} knows it. The attempts of one {@code update} share an owner. Guarded by the
 * commit lock, but for the global id and the contested key, which any thread may use.
 */
public final class Owner {
    final byte[] globalId;
    final List<KeyLock> held = new ArrayList<>(0);

    /** Locks taken only to keep a place in their queue while committing. */
    final List<KeyLock> borrowed = new ArrayList<>(0);

    /** The tables whose other writers are held off while this owner has the turn. */
    Set<Integer> guardedTables = Set.of();

    @Nullable
    Request waiting;

    int timesBlocked;

    private volatile byte @Nullable [] contestedKey;

    /**
     * Takes the id of the global XA transaction, or nothing outside XA. Owners with the same one are siblings, and
     * never wait for each other: neither can end before the other is prepared.
     */
    public Owner(byte[] globalId) {
        this.globalId = globalId;
    }

    boolean isSiblingOf(byte[] otherGlobalId) {
        return globalId.length > 0 && Arrays.equals(globalId, otherGlobalId);
    }

    /** Returns the key at which the last attempt lost, if running again may help. */
    public byte @Nullable [] contestedKey() {
        return contestedKey;
    }

    public void setContestedKey(byte @Nullable [] key) {
        contestedKey = key;
    }

    public byte[] globalId() {
        return globalId;
    }

    /** Returns the keys that were locked on request. */
    public List<byte[]> lockedKeys() {
        return held.stream().map(lock -> lock.key).toList();
    }
}
