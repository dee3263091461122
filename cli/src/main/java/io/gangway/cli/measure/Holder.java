package io.gangway.cli.measure;

import io.gangway.engine.admin.Admin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the process that has a store open, from the locks that Linux lists. It touches no process. */
public final class Holder {
    private static final Path LOCKS = Path.of("/proc/locks");

    /**
     * Matches a line such as {@code 3: POSIX ADVISORY WRITE 4711 fe:00:131090 2147483645 2147483646}. A store locks
     * bytes far beyond the end of its root file, which tells its lock from others.
     */
    private static final Pattern LOCK =
            Pattern.compile("\\d+: POSIX .* ([1-9]\\d*) (\\p{XDigit}+):(\\p{XDigit}+):(\\d+) 214748364[56] \\d+");

    private Holder() {}

    /** Returns the holder, unless the system does not tell, or it is in another container or on another machine. */
    public static Optional<ProcessHandle> of(Path store) {
        try {
            Map<String, Object> root = Files.readAttributes(store.resolve("root"), "unix:ino,dev");
            String inode = Long.toUnsignedString((Long) Objects.requireNonNull(root.get("ino")));
            long device = (Long) Objects.requireNonNull(root.get("dev"));
            // A layered file system may list the lock under another device, so the device only breaks a tie.
            return Files.readAllLines(LOCKS).stream()
                    .map(LOCK::matcher)
                    .filter(lock -> lock.matches() && lock.group(4).equals(inode))
                    .max(Comparator.comparing(lock -> deviceOf(lock) == device))
                    .flatMap(lock -> ProcessHandle.of(Long.parseLong(lock.group(1))));
        } catch (IOException | UnsupportedOperationException e) {
            return Optional.empty();
        }
    }

    /** Combines the major and the minor number as {@code makedev} does. */
    private static long deviceOf(Matcher lock) {
        long minor = Long.parseLong(lock.group(3), 16);
        return Long.parseLong(lock.group(2), 16) << 8 | (minor & 0xff) | (minor >> 8) << 20;
    }

    /** Says who holds a store. A process's arguments are left out, since they may hold passwords. */
    public static String describe(Path store, ProcessHandle holder) {
        return Admin.quote(store.toAbsolutePath()) + " is already open in another process, PID " + holder.pid()
                + holder.info()
                        .user()
                        .map(user -> " of user " + Admin.quote(user))
                        .orElse("");
    }
}
