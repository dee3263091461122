package io.gangway.engine.state;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Things that records add and remove: tables, or prepared transactions. One thread at a time adds and removes; any may
 * look without a lock.
 *
 * <p>Commits need the members as of the applied LSN, and users as of the durable one, since they must not be shown what
 * a crash could take back. So a member that was removed stays listed until its removal is durable.
 */
final class Roster<K, V extends Roster.Member> {
    /** Knows the records that added and removed it. */
    abstract static class Member {
        private static final long NEVER = Long.MAX_VALUE;

        private final long addedLsn;
        private volatile long removedLsn = NEVER;

        Member(long addedLsn) {
            this.addedLsn = addedLsn;
        }

        /** Says whether a record that removes it has been applied. */
        public final boolean isRemoved() {
            return removedLsn != NEVER;
        }

        final boolean existsAt(long lsn) {
            return addedLsn <= lsn && lsn < removedLsn;
        }
    }

    private final Marks marks;
    private final Map<K, V> present = new ConcurrentHashMap<>();

    /** Those whose removal may not be durable yet, in the order of their removal. */
    private final Queue<V> leaving = new ConcurrentLinkedQueue<>();

    Roster(Marks marks) {
        this.marks = marks;
    }

    /** Returns a member as of the applied LSN, or null. */
    @Nullable
    V get(K key) {
        return present.get(key);
    }

    /** Returns the members as of the applied LSN. */
    Collection<V> applied() {
        return present.values();
    }

    /**
     * Returns the members whose addition is durable and visible, and whose removal is not, in no order. One that comes
     * or goes during the call may be left out.
     */
    List<V> durable() {
        long lsn = marks.settled();
        return all().stream().filter(member -> member.existsAt(lsn)).toList();
    }

    /** Returns the present members, and those whose removal may not be durable yet. */
    Set<V> all() {
        // A member joins the leaving before it quits the present, so this order finds one that is on its way.
        Set<V> all = new HashSet<>(present.values());
        all.addAll(leaving);
        return all;
    }

    /** Adds a member under a key that has none. */
    void add(K key, V member) {
        if (present.putIfAbsent(key, member) != null) {
            throw new IllegalStateException(key + " was added twice");
        }
    }

    /** Removes and returns a key's member, or null if it has none. */
    @Nullable
    V remove(K key, long lsn) {
        V member = present.get(key);
        if (member != null) {
            ((Member) member).removedLsn = lsn;
            leaving.add(member);
            present.remove(key);
        }
        return member;
    }

    /** Lets go of members that are no longer listed, since they may be large. Any thread may call it. */
    void forgetDurablyRemoved() {
        for (V oldest; (oldest = leaving.peek()) != null && ((Member) oldest).removedLsn <= marks.settled(); ) {
            leaving.remove(oldest);
        }
    }
}
