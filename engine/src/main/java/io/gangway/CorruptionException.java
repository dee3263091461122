package io.gangway;

import org.jspecify.annotations.Nullable;

/** Stored bytes are damaged. The message names the file and the offset; nothing was changed on disk. */
public final class CorruptionException extends StoreException {
    private static final long serialVersionUID = 1;

    /** Makes one with a message. */
    public CorruptionException(String message) {
        super(message);
    }

    /** Makes one with a message and a cause. */
    public CorruptionException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
