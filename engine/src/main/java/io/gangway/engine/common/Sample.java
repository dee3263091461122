package io.gangway.engine.common;

/** Takes some of the puts in a range, each of which stands for so many. */
public interface Sample {
    /** How many entries of one layer or tree are enough. With fewer in the range, all are given. */
    int ENTRIES = 512;

    void add(byte[] key, int valueLength, long deadline, double weight);
}
