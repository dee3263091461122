package io.gangway.checkpoint.core;

import java.util.Objects;

/** The budgets are used up, and a checkpoint that was tried for the caller's sake has failed. */
public final class StalledException extends Exception {
    private static final long serialVersionUID = 1;

    StalledException(Throwable failure) {
        super(failure);
    }

    /** Returns why the checkpoint failed. */
    public Throwable failure() {
        return Objects.requireNonNull(getCause());
    }
}
