package io.gangway.io;

import java.io.IOException;
import java.nio.file.Path;

/** A directory that is in use, or a file in it, was moved, replaced or deleted by somebody else. */
public final class DirectoryLostException extends IOException {
    private static final long serialVersionUID = 1;

    public DirectoryLostException(Path path, String event) {
        super(Text.quote(path) + " was " + event + " while it was in use");
    }
}
