package io.gangway.io;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The first failed write or sync, or loss of the directory, which stops all writing of a store or a log. Thread-safe.
 *
 * <p>A sync cannot be tried again: the second one succeeds although the bytes are lost.
 */
public final class Failure {
    private final AtomicReference<@Nullable Throwable> first = new AtomicReference<>();

    public void set(Throwable cause) {
        first.compareAndSet(null, cause);
    }

    public @Nullable Throwable cause() {
        return first.get();
    }

    /** Throws if there has been a failure. */
    public void check() throws IOException {
        Throwable cause = first.get();
        if (cause != null) {
            throw new IOException("Nothing more is written until reopening, after this failure: " + cause, cause);
        }
    }
}
