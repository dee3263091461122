package io.gangway.engine.view;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Ranges that scans have found to hold nothing but deletes, so that later scans can jump them. Without this a queue,
 * which reads its first key and deletes it, would step over all its earlier deletes each time.
 *
 * <p>One thread at a time makes changes; any may look. Gaps never overlap. Each is empty from its LSN until now,
 * because a put cuts it before that put is visible.
 */
public final class Gaps {
    /** A range with fewer deletes is quicker to step through than to remember. */
    public static final int MIN_DELETES = 8;

    /** About what a stage takes beyond its bounds, and a gap beyond its stages. */
    private static final int OBJECT_BYTES = 96;

    private static final int MAX_STAGES = 32;

    private record Stage(KeyRange range, long lsn) {}

    /** A gap's growth, oldest first: readers with an older LSN use an earlier stage. */
    private record Gap(List<Stage> stages) {
        long bytes() {
            long bytes = OBJECT_BYTES;
            for (Stage stage : stages) {
                bytes += OBJECT_BYTES + stage.range.lower().length + stage.range.upper().length;
            }
            return bytes;
        }

        Stage newest() {
            return stages.get(stages.size() - 1);
        }
    }

    private final NavigableMap<byte[], Gap> byLower = new ConcurrentSkipListMap<>(Keys.ORDER);
    private final LongSupplier limitBytes;
    private long bytes;
    private volatile boolean used;

    /** Takes the most memory that the gaps may have. Past that they are forgotten, and found again. */
    public Gaps(LongSupplier limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** Returns the farthest bound to which a scan as of an LSN can jump from this one. */
    public byte[] skip(byte[] bound, Direction direction, long lsn) {
        Map.Entry<byte[], Gap> entry =
                !used ? null : direction == Direction.FORWARD ? byLower.floorEntry(bound) : byLower.lowerEntry(bound);
        List<Stage> stages = entry == null ? List.of() : entry.getValue().stages;
        for (int i = stages.size() - 1; i >= 0; i--) {
            KeyRange range = stages.get(i).range;
            if (stages.get(i).lsn <= lsn) {
                boolean inside = direction.compare(direction.start(range), bound) <= 0
                        && direction.compare(bound, direction.end(range)) < 0;
                return inside ? direction.end(range) : bound;
            }
        }
        return bound;
    }

    /** Adds a range that was empty as of an LSN, if {@code stillEmpty} says so of each part that is not yet known. */
    public void add(KeyRange range, long lsn, Predicate<KeyRange> stillEmpty) {
        List<Gap> touching = touching(range);
        byte[] lower = range.lower();
        byte[] known = range.lower();
        long since = lsn;
        boolean grows = false;
        List<Stage> history = List.of();
        for (Gap gap : touching) {
            KeyRange unknown = new KeyRange(known, gap.newest().range.lower());
            if (!unknown.isEmpty() && !stillEmpty.test(unknown)) {
                return;
            }
            grows |= !unknown.isEmpty() || !history.isEmpty();
            lower = Keys.min(lower, gap.newest().range.lower());
            known = gap.newest().range.upper();
            since = Math.max(since, gap.newest().lsn);
            history = gap.stages.size() > history.size() ? gap.stages : history;
        }
        KeyRange rest = new KeyRange(known, range.upper());
        if (rest.isEmpty() ? grows : stillEmpty.test(rest)) {
            replace(touching, grown(history, new Stage(new KeyRange(lower, Keys.max(known, range.upper())), since)));
        }
    }

    private List<Gap> touching(KeyRange range) {
        byte[] from = Objects.requireNonNullElse(byLower.floorKey(range.lower()), range.lower());
        List<Gap> gaps =
                new ArrayList<>(byLower.subMap(from, true, range.upper(), true).values());
        gaps.removeIf(gap -> Keys.compare(gap.newest().range.upper(), range.lower()) < 0);
        return gaps;
    }

    /** Drops every other stage when there are too many, so the old ones lie farther and farther apart. */
    private static Gap grown(List<Stage> history, Stage newest) {
        List<Stage> stages = new ArrayList<>(history.size() + 1);
        for (int i = 0; i < history.size(); i += history.size() < MAX_STAGES ? 1 : 2) {
            stages.add(history.get(i));
        }
        stages.add(newest);
        return new Gap(stages);
    }

    /** Replaces gaps by one. The old ones are removed first, so that an error cannot leave two that overlap. */
    private void replace(List<Gap> old, Gap gap) {
        used = true;
        old.forEach(this::remove);
        put(gap);
    }

    private void remove(Gap gap) {
        byLower.remove(gap.newest().range.lower());
        bytes -= gap.bytes();
    }

    private void put(Gap gap) {
        if (bytes > limitBytes.getAsLong()) {
            shrink();
        }
        bytes += gap.bytes();
        byLower.put(gap.newest().range.lower(), gap);
    }

    /** Forgets the earlier stages, which only old readers use, and everything if that does not free enough. */
    private void shrink() {
        byLower.replaceAll((lower, gap) -> new Gap(List.of(gap.newest())));
        bytes = byLower.values().stream().mapToLong(Gap::bytes).sum();
        if (bytes > limitBytes.getAsLong() / 2) {
            byLower.clear();
            bytes = 0;
        }
    }

    /**
     * Takes a key that is being put out of any gap. Each side stays a gap only if it still has deletes enough, or every
     * insert into a range that was once empty would leave one behind.
     */
    public void cut(byte[] key, Predicate<KeyRange> hasDeletes) {
        Map.Entry<byte[], Gap> entry = used ? byLower.floorEntry(key) : null;
        if (entry != null && entry.getValue().newest().range.contains(key)) {
            Gap gap = entry.getValue();
            remove(gap);
            keep(gap, new KeyRange(entry.getKey(), key), hasDeletes);
            keep(gap, new KeyRange(Keys.successor(key), gap.newest().range.upper()), hasDeletes);
        }
    }

    private void keep(Gap gap, KeyRange part, Predicate<KeyRange> hasDeletes) {
        if (!part.isEmpty() && hasDeletes.test(part)) {
            put(new Gap(gap.stages.stream()
                    .map(stage -> new Stage(stage.range.intersect(part), stage.lsn))
                    .toList()));
        }
    }

    /** Forgets the gaps whose ranges meet a condition. */
    public void dropIf(Predicate<KeyRange> condition) {
        byLower.values().stream()
                .filter(gap -> condition.test(gap.newest().range))
                .toList()
                .forEach(this::remove);
    }

    /** Says false while no gap was ever added, which spares writers the cutting. */
    public boolean isUsed() {
        return used;
    }
}
