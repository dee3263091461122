package io.gangway.engine.state;

import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.view.Timeline;
import io.gangway.io.Clock;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * The LSNs that say how far commits have come. Thread-safe; none of them ever falls.
 *
 * <table>
 * <caption>The stages of a commit</caption>
 * <tr><th>Stage<th>Means<th>Who may read it
 * <tr><td>applied<td>it is in the write buffer<td>transactions, which wait for it to be durable before they report
 * <tr><td>durable<td>it is synced in the log<td>everybody, since it is visible
 * <tr><td>visible<td>it is durable, or it or a later commit was revealed without waiting<td>everybody
 * </table>
 */
public final class Marks implements Timeline {
    private final LongSupplier durable;
    private volatile boolean replicated;
    private final StoreTime time;
    private final AtomicLong revealed = new AtomicLong();
    private volatile long applied;

    /** The last record with logged writes. Those after it only number commits to unlogged tables. */
    private volatile long lastLogged;

    private volatile long timeMicros;
    private volatile boolean hasDeadlines;

    /** The history's hash, under the commit lock. */
    private long hash;

    Marks(HistoryPoint start, LongSupplier durable, Clock clock) {
        this.time = new StoreTime(clock);
        this.timeMicros = start.timeMicros();
        this.applied = start.lsn();
        this.hash = start.hash();
        this.durable = durable;
    }

    @Override
    public long applied() {
        return applied;
    }

    /**
     * Says that a cluster's log holds each record before it is applied here. So it is durable at once, and reads keep
     * to the time that the records carry, on which all members agree.
     */
    public void replicate() {
        replicated = true;
    }

    public boolean isReplicated() {
        return replicated;
    }

    public long durable() {
        return replicated ? applied : durable.getAsLong();
    }

    /** Returns the LSN through which commits are both durable and visible. */
    long settled() {
        return Math.min(durable(), applied);
    }

    /** A flush may end between a record's append and its apply, so durable may be ahead of applied. */
    @Override
    public long visible() {
        return Math.min(Math.max(durable(), revealed.get()), applied);
    }

    /** Returns how far the log must be durable so that a crash takes back no logged write through an applied LSN. */
    public long flushNeededFor(long lsn) {
        return replicated ? 0 : Math.min(lsn, lastLogged);
    }

    /** Notes a record with logged writes, before any of its effects can be seen and waited for. */
    void logged(long lsn) {
        lastLogged = lsn;
    }

    /** Returns the store's time, in microseconds since 1970. */
    public long nowMicros() {
        return time.now(timeMicros);
    }

    @Override
    public long readMicros() {
        return replicated ? timeMicros : nowMicros();
    }

    @Override
    public boolean hasDeadlines() {
        return hasDeadlines;
    }

    void noteDeadlines() {
        hasDeadlines = true;
    }

    @Override
    public long timeMicros() {
        return timeMicros;
    }

    /** Returns where the applied records have led. It needs the commit lock. */
    public HistoryPoint point() {
        return new HistoryPoint(applied, timeMicros, hash);
    }

    void advance(long lsn, long recordMicros, int checksum) {
        hash = HistoryPoint.nextHash(hash, recordMicros, checksum);
        if (recordMicros > timeMicros) {
            timeMicros = recordMicros;
        }
        applied = lsn;
    }

    /** Makes the commits through an applied LSN visible, durable or not. */
    public void reveal(long lsn) {
        if (lsn > visible()) {
            revealed.accumulateAndGet(lsn, Math::max);
        }
    }
}
