package io.gangway.engine.view;

import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.Sample;
import io.gangway.engine.tree.Tree;
import java.util.List;

/**
 * Estimates what a range holds. It takes a sample of each layer, each run and the tree, and counts the entries that
 * nothing newer replaces. Used once, by one thread.
 */
final class Tally {
    private final Pin.State state;
    private final List<Layer> layers;
    private double keys;
    private double bytes;

    private Tally(Pin.State state) {
        this.state = state;
        this.layers = state.view().layers();
    }

    static Pin.Size of(Pin.State state, KeyRange range) {
        Tally tally = new Tally(state);
        if (!range.isEmpty()) {
            tally.add(range);
        }
        return new Pin.Size(Math.round(tally.keys), Math.round(tally.bytes));
    }

    private void add(KeyRange range) {
        for (int i = 0; i < layers.size(); i++) {
            layers.get(i).sample(range, state.lsn(), beneath(i, 0));
        }
        List<Tree> trees = state.view().trees();
        for (int i = 0; i < trees.size(); i++) {
            trees.get(i).sample(range, beneath(layers.size(), i));
        }
    }

    private Sample beneath(int newerLayers, int newerRuns) {
        List<Layer> newer = layers.subList(0, newerLayers);
        return (key, valueLength, deadline, weight) -> {
            if (!Deadline.isPast(deadline, state)
                    && newer.stream().allMatch(layer -> layer.get(key, state.lsn(), state) == null)
                    && !state.view().runs().isInNewest(newerRuns, key)) {
                keys += weight;
                bytes += weight * (key.length - Keys.TABLE_BYTES + valueLength);
            }
        };
    }
}
