package io.gangway.engine.page;

import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.RangeSet;
import io.gangway.io.Disk;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a manifest says of one run: a sorted tree of changes that lies over the store's tree.
 *
 * <pre>
 *  0  u64  number: the generation that spilled it, which each of its pages carries
 *  8  u64  bytes of its pages, its large values and its filter
 * 16  u64  about how many bytes of older entries its deletes hide
 * 24  u32  height
 * 28       the pointer to its top page
 * 48  u32  number of the filter's blocks, and a pointer to each
 *     u32  number of ranges, and for each its lower and its upper bound, as a u16 length and bytes
 * </pre>
 *
 * @param coverage ranges outside which it has no entry
 */
public record RunEntry(
        long number, long bytes, long hiddenBytes, int height, Pointer top, List<Pointer> filter, RangeSet coverage) {
    private static final int FIXED_BYTES = 3 * Long.BYTES + 3 * Integer.BYTES + Pointer.BYTES;

    /** Reads the next entry, or returns null if it is malformed. It may also run past the buffer's end, and throw. */
    static @Nullable RunEntry read(ByteBuffer bytes) {
        long number = bytes.getLong();
        long size = bytes.getLong();
        long hiddenBytes = bytes.getLong();
        int height = bytes.getInt();
        Pointer top = Pointer.next(bytes);
        List<Pointer> filter = Pointer.next(bytes, bytes.getInt());
        List<KeyRange> ranges = new ArrayList<>();
        for (int left = bytes.getInt(); left > 0; left--) {
            ranges.add(new KeyRange(Manifest.nextKey(bytes), Manifest.nextKey(bytes)));
        }
        RangeSet coverage = RangeSet.of(ranges).within(KeyRange.ALL);
        boolean sane = number > 0
                && size > 0
                && hiddenBytes >= 0
                && height > 0
                && height <= Manifest.MAX_HEIGHT
                && !coverage.isEmpty()
                && !filter.isEmpty()
                && filter.stream().allMatch(block -> block.length() == Disk.BLOCK_BYTES);
        return sane ? new RunEntry(number, size, hiddenBytes, height, top, filter, coverage) : null;
    }

    int storedBytes() {
        int boundBytes = coverage.ranges().stream()
                .mapToInt(range -> 2 * Character.BYTES + range.lower().length + range.upper().length)
                .sum();
        return FIXED_BYTES + filter.size() * Pointer.BYTES + boundBytes;
    }

    void write(ByteBuffer target) {
        top.append(target.putLong(number).putLong(bytes).putLong(hiddenBytes).putInt(height));
        target.putInt(filter.size());
        filter.forEach(block -> block.append(target));
        target.putInt(coverage.ranges().size());
        for (KeyRange range : coverage.ranges()) {
            Manifest.appendKey(target, range.lower());
            Manifest.appendKey(target, range.upper());
        }
    }
}
