package io.gangway.engine.tx;

/** Keeps writers within the budgets of the write buffer and the log. Thread-safe. */
public interface Admission {
    /**
     * Waits until there is room for a commit, or throws if checkpoints cannot make any.
     *
     * @param promised whether it is the outcome of a prepared transaction, which is never refused
     * @return what to give to {@link #leave}
     */
    long admit(long bytes, boolean promised);

    /** Notes that an admitted commit was applied, has to wait, or failed. */
    void leave(long ticket);
}
