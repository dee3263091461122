package io.gangway.io;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * A call that a {@link SimulatedDisk} is about to carry out.
 *
 * <p>A write to a file opened with {@code DSYNC} or {@code DIRECT} counts as a write and then a sync, so that a crash
 * or a failure can come in the middle of it.
 *
 * @param number how many calls the disk has seen before this one
 * @param path the file, under the name that it was opened with, or the directory
 */
public record Call(long number, Kind kind, Path path) {
    private static final Set<String> PLUMBING = Set.of(
            Faults.class.getName(),
            SimulatedDisk.class.getName(),
            SimulatedFile.class.getName(),
            DiskFile.class.getName());

    /** What a call does. */
    public enum Kind {
        OPEN,
        LIST,
        READ,
        SIZE,
        CREATE,
        WRITE,
        TRUNCATE,
        RENAME,
        DELETE,
        SYNC,
        SYNC_DIRECTORY
    }

    public boolean isSync() {
        return kind == Kind.SYNC || kind == Kind.SYNC_DIRECTORY;
    }

    /** Says whether the call can alter what a crash leaves. */
    public boolean isChange() {
        return kind.compareTo(Kind.CREATE) >= 0;
    }

    /** Says whether the call is of a kind, on a file whose name contains some text. */
    public boolean is(Kind wanted, String partOfName) {
        return kind == wanted && String.valueOf(path.getFileName()).contains(partOfName);
    }

    /** Returns the innermost callers, as {@code Class.method:line}. Works only inside a hook of {@link Faults}. */
    public List<String> callers(int depth) {
        return StackWalker.getInstance()
                .walk(frames -> frames.dropWhile(frame -> !frame.getClassName().equals(Faults.class.getName()))
                        .dropWhile(frame -> PLUMBING.contains(frame.getClassName()))
                        .limit(depth)
                        .map(frame -> frame.getClassName().replaceAll(".*\\.", "") + "." + frame.getMethodName() + ":"
                                + frame.getLineNumber())
                        .toList());
    }
}
