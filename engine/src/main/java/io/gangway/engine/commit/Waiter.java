package io.gangway.engine.commit;

import io.gangway.engine.lock.Request;

/** How a commit waits: in the caller's thread, or by arranging to go on later. */
interface Waiter {

    /** Returns true once a lock wait is over, or false at once if the commit will be resumed then. */
    boolean awaitLock(Commit commit, Request blocker);

    /** Sees to it that everything through an applied LSN becomes visible, and as durable as was asked for. */
    void awaitFlush(long lsn);
}
