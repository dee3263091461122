package io.gangway.engine.view;

import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Moment;

/** A moment for one get, which notes the key's deadline, and calls it past so that the value is not read. */
public final class DeadlineProbe implements Moment {
    private long found = Deadline.NONE;

    @Override
    public boolean isPast(long deadline) {
        found = deadline;
        return true;
    }

    /** Returns the deadline that the get has met, unless that is really past. */
    public long unlessPast(Moment moment) {
        return Deadline.isPast(found, moment) ? Deadline.NONE : found;
    }
}
