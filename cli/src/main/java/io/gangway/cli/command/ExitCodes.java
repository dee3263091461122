package io.gangway.cli.command;

/** What the tool exits with, beyond 0. Scripts rely on these numbers. */
public final class ExitCodes {
    public static final int FAILED = 1;
    public static final int USAGE = 2;
    public static final int LOCKED = 3;
    public static final int DAMAGED = 4;
    public static final int ABSENT = 5;
    public static final int INCOMPLETE = 6;

    private ExitCodes() {}
}
