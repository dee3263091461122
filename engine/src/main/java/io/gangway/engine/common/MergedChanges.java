package io.gangway.engine.common;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The net effect of newer changes over older ones. One thread. */
public final class MergedChanges implements Changes {
    private final Changes newer;
    private final Changes older;

    // What is left of the next change on each side.
    private @Nullable Change top;
    private @Nullable Change below;

    public MergedChanges(Changes newer, Changes older) {
        this.newer = newer;
        this.older = older;
        top = newer.next();
        below = older.next();
    }

    /** Merges one or more lists of changes, newest first, in a balanced tree of pairs. */
    public static Changes of(List<Changes> parts) {
        int half = parts.size() / 2;
        return half == 0
                ? parts.get(0)
                : new MergedChanges(of(parts.subList(0, half)), of(parts.subList(half, parts.size())));
    }

    @Override
    public @Nullable Change next() {
        while (top != null && below != null) {
            if (Keys.compare(below.key(), top.key()) < 0) {
                return takeBelow(below, top.key());
            }
            boolean hidden = top.end() == null
                    ? Arrays.equals(top.key(), below.key())
                    : Keys.compare(below.key(), top.end()) < 0;
            if (!hidden) {
                break;
            }
            takeBelow(below, top.end() == null ? Keys.successor(top.key()) : top.end());
        }
        Change change = top == null ? below : top;
        if (top != null) {
            top = newer.next();
        } else if (below != null) {
            below = older.next();
        }
        return change;
    }

    /** Takes the part of the older change that lies before a bound. */
    private Change takeBelow(Change change, byte[] bound) {
        if (change.end() != null && Keys.compare(change.end(), bound) > 0) {
            below = new Change(bound, change.end(), null);
            return new Change(change.key(), bound, null);
        }
        below = older.next();
        return change;
    }

    @Override
    public byte @Nullable [] peek(byte[] bound) {
        byte[] first = peek(newer, top, bound);
        byte[] second = peek(older, below, bound);
        return first == null ? second : second == null ? first : Keys.min(first, second);
    }

    private static byte @Nullable [] peek(Changes side, @Nullable Change taken, byte[] bound) {
        return taken != null && Keys.compare(taken.key(), bound) >= 0 ? taken.key() : side.peek(bound);
    }

    @Override
    public long keysDone() {
        return newer.keysDone() + older.keysDone();
    }
}
