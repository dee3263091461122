package io.gangway.engine.replica;

import io.gangway.StoreException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Compares this member's verdicts with the others'. Each batch carries its sender's hash of all verdicts through some
 * LSN. If two members differ, a third tells which is wrong. One thread at a time, but any may ask for {@link #latest}.
 */
final class Agreement {
    private static final int REMEMBERED = 4096;

    /** The hash of all verdicts through an LSN. */
    record Point(long lsn, long hash) {}

    private final @Nullable Point[] recent = new Point[REMEMBERED];

    /** The LSN at which each member has contradicted this one, unless another has agreed with it since. */
    private final Map<UUID, Long> contradictions = new HashMap<>();

    private volatile Point latest = new Point(0, 0);

    Point latest() {
        return latest;
    }

    void reached(Point point) {
        recent[slotOf(point)] = point;
        latest = point;
    }

    /** Takes another member's word, and throws once two have contradicted this one. */
    void compare(UUID member, Point theirs) {
        Point own = recent[slotOf(theirs)];
        if (own == null || own.lsn != theirs.lsn) {
            return;
        }
        if (own.hash == theirs.hash) {
            contradictions.values().removeIf(lsn -> lsn <= theirs.lsn);
        } else if (contradictions.putIfAbsent(member, theirs.lsn) == null && contradictions.size() > 1) {
            throw new StoreException("Two other nodes have reached other verdicts than this one by position "
                    + theirs.lsn + ", so its copy of the store is wrong; empty its directory, and start it again");
        }
    }

    private static int slotOf(Point point) {
        return Math.floorMod(point.lsn, REMEMBERED);
    }
}
