package io.gangway.io;

import java.io.IOException;
import java.nio.file.Path;

/** Stored bytes are not what was written. */
public final class DamageException extends IOException {
    private static final long serialVersionUID = 1;

    public DamageException(Path file, long offset, String what) {
        super("Damage in " + Text.quote(file) + " at offset " + offset + ": " + what);
    }
}
