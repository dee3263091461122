package io.gangway.engine.run;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.LayerSource;
import io.gangway.engine.common.Source;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Scans several runs as one. Of equal keys it shows the newest run's entry. One thread at a time. */
final class RunsSource implements LayerSource {
    private final Direction direction;
    private final List<Source> sources;
    /**
     * The indexes of the sources that have not ended, by their keys, and then newest first. The last one comes next.
     */
    private final int[] order;

    private int count;

    /** Takes the sources newest first. */
    RunsSource(List<Source> sources, Direction direction) {
        this.sources = sources;
        this.direction = direction;
        this.order = new int[sources.size()];
    }

    @Override
    public void seek(byte[] bound) {
        count = 0;
        for (int i = 0; i < sources.size(); i++) {
            sources.get(i).seek(bound);
            enqueue(i);
        }
    }

    @Override
    public void advance() {
        byte[] passed = key();
        while (count > 0 && Arrays.equals(key(), passed)) {
            int index = order[--count];
            sources.get(index).advance();
            enqueue(index);
        }
    }

    /** Puts a source into {@link #order}, unless it has ended. An insertion sort will do, since runs are few. */
    private void enqueue(int index) {
        byte[] key = sources.get(index).key();
        if (key != null) {
            int at = count++;
            for (; at > 0 && comesFirst(order[at - 1], index, key); at--) {
                order[at] = order[at - 1];
            }
            order[at] = index;
        }
    }

    private boolean comesFirst(int queued, int index, byte[] key) {
        int comparison =
                direction.compare(Objects.requireNonNull(sources.get(queued).key()), key);
        return comparison == 0 ? queued < index : comparison < 0;
    }

    private Source current() {
        return sources.get(order[count - 1]);
    }

    @Override
    public byte @Nullable [] key() {
        return count == 0 ? null : current().key();
    }

    @Override
    public boolean deleted() {
        return current().deleted();
    }

    @Override
    public byte[] value() {
        return current().value();
    }

    @Override
    public long deadline() {
        return current().deadline();
    }

    @Override
    public boolean hasClears() {
        return false;
    }

    @Override
    public @Nullable KeyRange clearedAround(byte[] key) {
        return null;
    }
}
