package io.gangway.engine.common;

/** Takes keys whose deadline has passed in one layer or page. A newer one may have renewed or deleted them. */
public interface Expired {
    /** Takes a key, and what to run if it cannot be dealt with now, so that it is found again. */
    void add(byte[] key, long deadline, Runnable findAgain);
}
