package io.gangway.engine.buffer;

import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * For each key, the newest range delete that covers it. Immutable, so each snapshot keeps the one of its time.
 *
 * <p>A treap of boundaries, each with the LSN that holds from there to the next, or 0. A new delete copies one path.
 */
final class ClearedRanges {
    static final ClearedRanges NONE = new ClearedRanges(null);

    private record Boundary(
            byte[] key,
            long lsn,
            int priority,
            long newestBeneath,
            @Nullable Boundary left,
            @Nullable Boundary right) {
        static Boundary of(byte[] key, long lsn) {
            return new Boundary(key, lsn, ThreadLocalRandom.current().nextInt(), lsn, null, null);
        }

        Boundary with(@Nullable Boundary newLeft, @Nullable Boundary newRight) {
            long newest = Math.max(lsn, Math.max(newest(newLeft), newest(newRight)));
            return new Boundary(key, lsn, priority, newest, newLeft, newRight);
        }
    }

    private final @Nullable Boundary top;

    private ClearedRanges(@Nullable Boundary top) {
        this.top = top;
    }

    ClearedRanges with(KeyRange range, long lsn) {
        Boundary added = join(Boundary.of(range.lower(), lsn), Boundary.of(range.upper(), lsnAt(range.upper())));
        return new ClearedRanges(join(join(below(top, range.lower()), added), above(top, range.upper())));
    }

    /** Returns the LSN of the newest delete that covers a key, or 0. */
    long lsnAt(byte[] key) {
        Boundary floor = floor(key);
        return floor == null ? 0 : floor.lsn;
    }

    /** Returns a deleted range that holds a key, or null. */
    @Nullable
    KeyRange around(byte[] key) {
        Boundary floor = floor(key);
        return floor == null || floor.lsn == 0
                ? null
                : new KeyRange(floor.key, Objects.requireNonNull(higher(key)).key);
    }

    /** Returns the first deleted keys at or after a bound, or null. */
    @Nullable
    KeyRange from(byte[] bound) {
        byte[] start = bound;
        for (Boundary next; (next = higher(start)) != null; start = next.key) {
            if (lsnAt(start) != 0) {
                return new KeyRange(start, next.key);
            }
        }
        return null;
    }

    /** Says whether a delete newer than an LSN overlaps a range. */
    boolean overlapsSince(KeyRange range, long lsn) {
        return newest(top) > lsn && (lsnAt(range.lower()) > lsn || startsWithin(top, range, lsn));
    }

    private static boolean startsWithin(@Nullable Boundary node, KeyRange range, long lsn) {
        if (node == null || node.newestBeneath <= lsn) {
            return false;
        }
        boolean notBelow = Keys.compare(node.key, range.lower()) >= 0;
        boolean notAbove = Keys.compare(node.key, range.upper()) < 0;
        return (notBelow && notAbove && node.lsn > lsn)
                || (notBelow && startsWithin(node.left, range, lsn))
                || (notAbove && startsWithin(node.right, range, lsn));
    }

    private @Nullable Boundary floor(byte[] key) {
        return nearest(key, true);
    }

    private @Nullable Boundary higher(byte[] key) {
        return nearest(key, false);
    }

    private @Nullable Boundary nearest(byte[] key, boolean atOrBelow) {
        Boundary found = null;
        for (Boundary node = top; node != null; ) {
            boolean isAtOrBelow = Keys.compare(node.key, key) <= 0;
            found = isAtOrBelow == atOrBelow ? node : found;
            node = isAtOrBelow ? node.right : node.left;
        }
        return found;
    }

    private static long newest(@Nullable Boundary node) {
        return node == null ? 0 : node.newestBeneath;
    }

    private static @Nullable Boundary below(@Nullable Boundary node, byte[] key) {
        if (node == null) {
            return null;
        }
        return Keys.compare(node.key, key) < 0 ? node.with(node.left, below(node.right, key)) : below(node.left, key);
    }

    private static @Nullable Boundary above(@Nullable Boundary node, byte[] key) {
        if (node == null) {
            return null;
        }
        return Keys.compare(node.key, key) > 0 ? node.with(above(node.left, key), node.right) : above(node.right, key);
    }

    private static @Nullable Boundary join(@Nullable Boundary left, @Nullable Boundary right) {
        if (left == null || right == null) {
            return left == null ? right : left;
        }
        return left.priority > right.priority
                ? left.with(left.left, join(left.right, right))
                : right.with(join(left, right.left), right.right);
    }
}
