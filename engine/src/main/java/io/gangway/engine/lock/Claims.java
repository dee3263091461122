package io.gangway.engine.lock;

import io.gangway.engine.common.KeyRange;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What one prepared transaction wrote and read, which nobody else may write until it ends. It never waits itself, so it
 * cannot be part of a deadlock. One thread fills it; once it is in the {@link LockTable}, the commit lock guards it.
 */
public final class Claims {
    final byte[] id;
    final byte[] globalId;
    final List<Intervals.Node> writes = new ArrayList<>(1);
    final List<Intervals.Node> reads = new ArrayList<>(0);
    final Set<Request> waiters = new LinkedHashSet<>(0);

    public Claims(byte[] id, byte[] globalId) {
        this.id = id;
        this.globalId = globalId;
    }

    public void addWrite(KeyRange range) {
        writes.add(new Intervals.Node(range, this));
    }

    public void addRead(KeyRange range) {
        reads.add(new Intervals.Node(range, this));
    }
}
