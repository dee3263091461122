package io.gangway.cli;

import io.gangway.CorruptionException;
import io.gangway.StoreLockedException;
import io.gangway.cli.command.ExitCodes;
import io.gangway.cli.text.Terminal;
import io.gangway.engine.admin.Admin;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Objects;

/** Turns the failure of a command into one line on standard error, and an exit code. */
final class Failures {
    private Failures() {}

    static int report(Terminal terminal, Throwable failure) {
        Throwable cause =
                failure instanceof UncheckedIOException wrapper ? Objects.requireNonNull(wrapper.getCause()) : failure;
        // A reader such as head closes the pipe once it has enough, which needs no message.
        if (!(cause instanceof IOException && "Broken pipe".equals(cause.getMessage()))) {
            terminal.warn(describe(cause));
        }
        return cause instanceof StoreLockedException
                ? ExitCodes.LOCKED
                : cause instanceof CorruptionException ? ExitCodes.DAMAGED : ExitCodes.FAILED;
    }

    /** Words a failure, since for some the JDK's message is only the file's name. */
    private static String describe(Throwable failure) {
        String message = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
        if (failure instanceof FileSystemException named && named.getReason() != null) {
            return Admin.quote(named.getFile()) + ": " + named.getReason();
        }
        if (failure instanceof NoSuchFileException) {
            return Admin.quote(message) + " does not exist";
        }
        if (failure instanceof AccessDeniedException) {
            return "Access to " + Admin.quote(message) + " is denied";
        }
        boolean isFile = failure instanceof FileAlreadyExistsException || failure instanceof NotDirectoryException;
        return isFile ? Admin.quote(message) + " is not a directory" : message;
    }
}
