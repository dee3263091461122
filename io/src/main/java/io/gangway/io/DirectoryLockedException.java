package io.gangway.io;

import java.io.IOException;
import java.nio.file.Path;

/** A directory is in use already. */
public final class DirectoryLockedException extends IOException {
    private static final long serialVersionUID = 1;

    DirectoryLockedException(Path directory, String holder) {
        super(Text.quote(directory) + " is already open in " + holder + "; close it there first");
    }
}
