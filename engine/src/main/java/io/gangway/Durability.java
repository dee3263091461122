package io.gangway;

/** When a commit returns. */
public enum Durability {
    /** Once it is on the disk. */
    SYNC,
    /** At once, and visible. Its flush starts within 200 ms; a crash before that loses it, and all later commits. */
    DEFERRED
}
