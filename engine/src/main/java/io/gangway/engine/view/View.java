package io.gangway.engine.view;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.Moment;
import io.gangway.engine.common.Overlay;
import io.gangway.engine.common.Source;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.run.Runs;
import io.gangway.engine.tree.Tree;
import io.gangway.io.Gate;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Layers of changes over the runs and the tree of one root. Immutable, though the newest layer grows. */
public final class View {
    /** Newest first. It is an array because every get walks it. */
    private final Layer[] layers;

    private final Runs runs;
    private final Tree tree;
    private final PageStore.Published root;

    /**
     * Takes the layers newest first. The runs and the tree may already hold a part of the oldest, which is harmless.
     */
    public View(List<? extends Layer> layers, Tree tree, PageStore.Published root) {
        this.layers = layers.toArray(new Layer[0]);
        this.runs = new Runs(tree.reader(), root.manifest());
        this.tree = tree;
        this.root = root;
    }

    /** Returns a key's value, or else null, {@link Layer#DELETED} or {@link Layer#EXPIRED}. */
    byte @Nullable [] get(byte[] key, long lsn, Moment moment) {
        for (Layer layer : layers) {
            byte[] found = layer.get(key, lsn, moment);
            if (found != null) {
                return found;
            }
        }
        byte[] spilled = runs.isEmpty() ? null : runs.get(key, moment);
        return spilled != null ? spilled : tree.get(key, moment);
    }

    /** Returns the entries as of an LSN, with the deletes among them. */
    Source scan(KeyRange range, Direction direction, long lsn, Gate gate) {
        Source source = tree.scan(range, direction, gate);
        if (!runs.isEmpty()) {
            source = runs.over(source, range, direction, gate);
        }
        for (int i = layers.length - 1; i >= 0; i--) {
            if (layers[i].mayChange(range)) {
                source = new Overlay(layers[i].scan(range, direction, lsn), source, direction);
            }
        }
        return source;
    }

    /** Returns the layers, newest first. */
    public List<Layer> layers() {
        return List.of(layers);
    }

    public Runs runs() {
        return runs;
    }

    /** Returns the runs, newest first, and then the tree. */
    public List<Tree> trees() {
        return Stream.concat(runs.trees().stream(), Stream.of(tree)).toList();
    }

    public Tree tree() {
        return tree;
    }

    public PageStore.Published root() {
        return root;
    }

    public long generation() {
        return root.manifest().generation();
    }
}
