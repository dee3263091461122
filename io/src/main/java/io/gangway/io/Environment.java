package io.gangway.io;

/**
 * What a log or a store runs on.
 *
 * @param threaded whether background work gets threads; if not, it runs in the threads that need it done and in
 *     explicit steps, so that a test can replay it from a seed
 */
public record Environment(Disk disk, Clock clock, boolean threaded, Memory memory) {
    public static final Environment SYSTEM = new Environment(SystemDisk.INSTANCE, Clock.SYSTEM, true);

    /** Makes an environment that shares its memory with no other. */
    public Environment(Disk disk, Clock clock, boolean threaded) {
        this(disk, clock, threaded, Memory.ofJvm());
    }

    /** Returns this environment with its disk confined to one directory. */
    public Environment in(Home home) {
        return new Environment(home.disk(), clock, threaded, memory);
    }
}
