package io.gangway;

/** About how much a range held when {@link Store#estimate} was called. Immutable. Not for users to implement. */
public interface Estimate {
    /** Returns the number of keys. */
    long keys();

    /** Returns the bytes of their encodings and of their values', which is not the space that they take on disk. */
    long bytes();
}
