package io.gangway.engine.tree;

import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.Moment;
import io.gangway.engine.common.RangeSet;
import io.gangway.engine.common.Sample;
import io.gangway.engine.common.Source;
import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.PageCache;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.Pointer;
import io.gangway.engine.page.RunEntry;
import io.gangway.io.Gate;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One published tree: the store's own, or a run. Immutable and thread-safe; its pages stay readable only while its
 * generation is pinned.
 *
 * @param top the top page, or null if the tree is empty
 * @param run the number of the run that it is, or {@link #NO_RUN}
 */
public record Tree(PageReader reader, @Nullable Pointer top, int height, long run) {
    public static final long NO_RUN = 0;

    public static Tree of(PageReader reader, Manifest manifest) {
        return new Tree(reader, manifest.top(), manifest.height(), NO_RUN);
    }

    public static Tree of(PageReader reader, RunEntry run) {
        return new Tree(reader, run.top(), run.height(), run.number());
    }

    public static Tree empty(PageReader reader, long run) {
        return new Tree(reader, null, 0, run);
    }

    /** What {@link #getCached} returns when it cannot tell; compared by identity. */
    private static final Object UNKNOWN = new Object();

    /** The first page on a key's way that is not cached. */
    private record Missing(Pointer page, int level) {}

    /** A value, or a pointer to one, whose key has a deadline. */
    private record Timed(Object found, long deadline) {}

    /** Returns a key's value, null if it has none, {@link Layer#EXPIRED}, or {@link Layer#DELETED} from a run. */
    public byte @Nullable [] get(byte[] key, Moment moment) {
        Object found = find(key);
        if (found instanceof Timed timed) {
            if (moment.isPast(timed.deadline)) {
                return Layer.EXPIRED;
            }
            found = timed.found;
        }
        return found instanceof Pointer extent ? reader.read(extent) : (byte[]) found;
    }

    /** Says whether it has any entry for a key. It reads no large value. */
    public boolean holds(byte[] key) {
        return find(key) != null;
    }

    private @Nullable Object find(byte[] key) {
        Object found = top == null ? null : getCached(top, key);
        if (found instanceof Missing missing) {
            return getLoading(missing.page, missing.level, key);
        }
        return found == UNKNOWN ? getLoading(top, height - 1, key) : found;
    }

    /** Reads the top page, and returns the earliest deadline of any key. */
    public long earliestDeadline() {
        return top == null
                ? Deadline.NONE
                : Page.of(reader.readOnce(top), height - 1, top, reader).earliestDeadline();
    }

    /** Gives a sample of the puts in a range, from a number of pages that does not grow with the range. */
    public void sample(KeyRange range, Sample sample) {
        TreeSample.take(this, range, sample);
    }

    /**
     * The usual case, in which each page on the way is one cached block, and is read in place. Whatever was read of a
     * page counts only once its ticket is confirmed, since its slot may have been given to another block meanwhile.
     */
    private @Nullable Object getCached(Pointer first, byte[] key) {
        PageCache cache = reader.cache();
        long ticket = cache.find(first.block(), first.generation());
        try {
            for (int level = height - 1; ticket != PageCache.MISS; level--) {
                ByteBuffer memory = cache.memory(ticket);
                int start = cache.offset(ticket);
                Page page = Page.in(memory, start);
                if (page.blocks() != 1) {
                    break;
                }
                if (level == 0) {
                    Object found = valueOrPointer(page, key);
                    return reader.confirm(ticket, height) ? found : UNKNOWN;
                }
                int child = start + page.payloadStart(page.childIndex(key, Direction.FORWARD));
                long next = cache.find(Pointer.blockAt(memory, child), Pointer.generationAt(memory, child));
                if (next == PageCache.MISS) {
                    Missing missing = new Missing(Pointer.read(memory, child), level - 1);
                    return reader.confirm(ticket, height - level) ? missing : UNKNOWN;
                }
                ticket = reader.confirm(ticket, 0) ? next : PageCache.MISS;
            }
        } catch (IndexOutOfBoundsException | NegativeArraySizeException e) {
            // The slot was reused under the reader, or the page is at fault, which loading it reports.
        }
        return UNKNOWN;
    }

    private @Nullable Object getLoading(@Nullable Pointer first, int firstLevel, byte[] key) {
        Pointer page = first;
        for (int level = firstLevel; page != null && level > 0; level--) {
            page = reader.inspect(page, key, (memory, start, wanted) -> child(Page.in(memory, start), wanted));
        }
        return page == null
                ? null
                : reader.inspect(page, key, (memory, start, wanted) -> valueOrPointer(Page.in(memory, start), wanted));
    }

    /** Returns the entries of a range. The source passes the gate whenever it uses the cache or the files. */
    public Source scan(KeyRange range, Direction direction, Gate gate) {
        return new TreeSource(this, gate, direction.end(range), direction);
    }

    /** Returns the entries in some ranges as changes to an older tree. It reads pieces of a size, past the cache. */
    public Changes changesIn(RangeSet ranges, int pieceBytes) {
        return new TreeChanges(this, ranges, pieceBytes);
    }

    private static Pointer child(Page branch, byte[] key) {
        return branch.pointer(branch.childIndex(key, Direction.FORWARD));
    }

    private static @Nullable Object valueOrPointer(Page leaf, byte[] key) {
        int index = leaf.search(key, 0);
        if (index < 0) {
            return null;
        }
        byte[] plain = leaf.plainValue(index);
        return plain != null ? plain : flagged(leaf, index);
    }

    private static Object flagged(Page leaf, int index) {
        if (leaf.isDelete(index)) {
            return Layer.DELETED;
        }
        Object found = leaf.holdsPointer(index) ? leaf.pointer(index) : leaf.value(index);
        return leaf.isMarked(index) ? new Timed(found, leaf.deadline(index)) : found;
    }
}
