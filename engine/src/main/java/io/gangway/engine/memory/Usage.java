package io.gangway.engine.memory;

/** What a store holds on the heap. Any thread may ask, and no answer takes a lock. */
public interface Usage {
    /** The usage of a store that is still being opened. */
    Usage NONE = new Usage() {};

    /** Returns the size of the commits since the last checkpoint began. */
    default long fillingBytes() {
        return 0;
    }

    /** Returns the memory of the write buffers that are not yet merged. */
    default long bufferBytes() {
        return 0;
    }

    /**
     * Returns the memory of the large commits that are not yet merged, of prepared transactions, and of what threads
     * have yet to let go of.
     */
    default long otherBytes() {
        return 0;
    }

    default boolean isCheckpointing() {
        return false;
    }
}
