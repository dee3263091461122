package io.gangway.engine.common;

import io.gangway.CorruptionException;
import io.gangway.DiskFullException;
import io.gangway.OutcomeUnknownException;
import io.gangway.StoreException;
import io.gangway.StoreFailedException;
import io.gangway.StoreLockedException;
import io.gangway.io.DamageException;
import io.gangway.io.DirectoryLockedException;
import io.gangway.io.DirectoryLostException;
import io.gangway.io.NoSpaceException;
import io.gangway.io.Text;
import java.io.IOException;
import java.util.Objects;
import java.util.stream.Stream;

/** Turns I/O failures into the store's exceptions. */
public final class Errors {
    private static final int MAX_CAUSES = 100;

    private Errors() {}

    /** Returns the exception for a failure that leaves the store as it was. */
    public static StoreException of(IOException cause) {
        if (cause instanceof DamageException) {
            return new CorruptionException(
                    cause.getMessage() + "; restore a backup, or salvage what is readable", cause);
        }
        if (cause instanceof NoSpaceException) {
            return new DiskFullException(cause.getMessage() + "; free some space, and try again", cause);
        }
        if (cause instanceof DirectoryLostException) {
            return new StoreException(String.valueOf(cause.getMessage()), cause);
        }
        if (cause instanceof DirectoryLockedException) {
            return new StoreLockedException(String.valueOf(cause.getMessage()), cause);
        }
        return new StoreException(
                "A file operation failed: " + Text.quote(cause) + "; mend the cause, and try again", cause);
    }

    /** Returns the exception for a commit that finds no room, of the kind that the checkpoint's failure has. */
    public static StoreException stalled(Throwable failure) {
        Throwable cause = failure instanceof IOException e ? of(e) : failure;
        String message = "The write buffer is full, and checkpoints fail: " + cause.getMessage();
        if (cause instanceof CorruptionException) {
            return new CorruptionException(message, failure);
        }
        return cause instanceof DiskFullException
                ? new DiskFullException(message, failure)
                : new StoreException(message, failure);
    }

    /** Returns the exception for a failure that has stopped all writing. */
    public static StoreFailedException failed(Throwable cause) {
        return new StoreFailedException(
                "The store has stopped writing, and the outcome of commits under way is unknown. Mend the cause, then"
                        + " close and reopen it: " + Text.quote(cause),
                cause);
    }

    /** Says whether an exception, or any of its causes, tells of a commit that may still have taken effect. */
    public static boolean hasUnknownOutcome(Throwable thrown) {
        // The limit ends a cycle of causes.
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .anyMatch(cause -> cause instanceof OutcomeUnknownException || cause instanceof StoreFailedException);
    }
}
