package io.gangway.simulation;

/** The {@link Oracle}'s own failure: the store was found in no state that its promises allow. */
final class BrokenPromise extends AssertionError {
    private static final long serialVersionUID = 1;

    BrokenPromise(String message) {
        super(message);
    }

    BrokenPromise(String message, Throwable cause) {
        super(message, cause);
    }
}
