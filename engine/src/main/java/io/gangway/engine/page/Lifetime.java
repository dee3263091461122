package io.gangway.engine.page;

/**
 * The kinds of block that are kept apart in the files. What is written together then dies together, and leaves a large
 * hole.
 */
public enum Lifetime {
    /** Pages that the next checkpoints may well rewrite. */
    SHORT,
    /** Leaves that last until the sweep comes round again. */
    SWEPT,
    /** The pages of a new run, which the sweep frees from one end. */
    RUN,
    /** Large values, which outlast the pages that point to them. */
    VALUE
}
