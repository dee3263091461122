package io.gangway.engine.tx;

import io.gangway.engine.batch.Image;
import io.gangway.engine.batch.PackedBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What a transaction's writes have replaced since its first savepoint. One thread at a time. */
final class Undo {
    private static final int MARK_BYTES = 48;

    /** A savepoint: its place among the savepoints, and how many images came before it. */
    record Mark(int depth, int images) {}

    private final List<Mark> marks = new ArrayList<>();
    private final List<Image> images = new ArrayList<>();

    /** The keys that have an image since the last savepoint, so that writing one again takes no more memory. */
    private PackedBatch imaged = new PackedBatch();

    private long imageBytes;

    Mark mark() {
        Mark mark = new Mark(marks.size(), images.size());
        imaged = new PackedBatch();
        marks.add(mark);
        return mark;
    }

    boolean needsImageOf(byte[] key) {
        return !imaged.covers(key);
    }

    void add(Image image) {
        images.add(image);
        imageBytes += image.heapBytes();
        imaged.addKey(image.keysIn().lower());
    }

    @SuppressWarnings("ReferenceEquality") // a later savepoint may have the same place
    boolean isLive(Mark mark) {
        return mark.depth < marks.size() && marks.get(mark.depth) == mark;
    }

    /** Takes back the writes since a live savepoint, reports each image, and ends the later savepoints. */
    void rollBack(Mark mark, WriteSet writes, Consumer<Image> restored) {
        List<Image> later = images.subList(mark.images, images.size());
        writes.restore(later);
        later.forEach(restored);
        imageBytes -= later.stream().mapToLong(Image::heapBytes).sum();
        later.clear();
        marks.subList(mark.depth + 1, marks.size()).clear();
        imaged = new PackedBatch();
    }

    long heapBytes() {
        return imageBytes + imaged.heapBytes() + (long) MARK_BYTES * marks.size();
    }
}
