package io.gangway.io;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The disk, or the user's share of it, is full. */
public final class NoSpaceException extends IOException {
    private static final long serialVersionUID = 1;

    public NoSpaceException(Path path, @Nullable Throwable cause) {
        super("No space left on the disk for " + Text.quote(path), cause);
    }

    NoSpaceException(Path path, String operation, String reason, Throwable cause) {
        super("No space left on the disk to " + operation + " " + Text.quote(path) + " (" + reason + ")", cause);
    }

    /** For a limit of Gangway's own, which freeing space helps with too. */
    public NoSpaceException(String limit) {
        super(limit);
    }
}
