package io.gangway;

import org.jspecify.annotations.Nullable;

/** Stored bytes are damaged. The message names the file and the offset; nothing was changed on disk. */
public final class CorruptionException extends StoreException {
    private static final long serialVersionUID = 1;

    /** Takes a message that names the file and the offset. */
    public CorruptionException(String message) {
        super(message);
    }

    /** As {@link #CorruptionException(String)}, with the failure behind it, or null. */
    public CorruptionException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
