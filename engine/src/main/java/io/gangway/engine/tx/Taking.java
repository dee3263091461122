package io.gangway.engine.tx;

import io.gangway.engine.commit.Lifecycle;
import io.gangway.engine.commit.LockDeadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.lock.Request;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.Scan;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One search for the first entry of a range that nobody else has locked, which it locks. Used once, by one thread.
 *
 * <p>It scans the newest state, through a pin of its own, and so records nothing as read. A key that has changed since
 * that pin was taken may be gone, so the search then goes on from that key with a new pin.
 */
final class Taking {
    private enum Attempt {
        TAKEN,
        PASSED_OVER,
        LOOK_AGAIN
    }

    private final Locking locking;
    private final Lifecycle lifecycle;
    private final Workspace work;
    private final StoreState state;
    private final KeyRange range;
    private final LockDeadline deadline = new LockDeadline();

    /** Where the search goes on. */
    private byte[] from;

    /** The request for the turn, which is all that this ever waits for. */
    private @Nullable Request turn;

    private boolean waited;

    Taking(Locking locking, Lifecycle lifecycle, Workspace work, StoreState state, KeyRange range) {
        this.locking = locking;
        this.lifecycle = lifecycle;
        this.work = work;
        this.state = state;
        this.range = range;
        this.from = range.lower();
    }

    /** Returns the stored key and the value, or null. */
    Map.@Nullable Entry<byte[], byte[]> run() {
        try {
            return search();
        } finally {
            if (waited) {
                giveBackTurn();
            }
        }
    }

    private Map.@Nullable Entry<byte[], byte[]> search() {
        while (true) {
            try (Pin newest = state.views().pin(Pin.Use.TRANSACTION);
                    Scan scan = scanRest(newest)) {
                Attempt attempt = Attempt.PASSED_OVER;
                while (attempt == Attempt.PASSED_OVER && scan.next()) {
                    attempt = tryToTake(scan.key(), newest.lsn());
                }
                if (attempt == Attempt.TAKEN) {
                    return Map.entry(scan.key(), scan.value());
                }
                if (attempt == Attempt.PASSED_OVER) {
                    return null;
                }
            }
            if (turn != null) {
                locking.await(turn, deadline);
                turn = null;
                waited = true;
            }
        }
    }

    private Scan scanRest(Pin newest) {
        work.moveNewerGapsTo(newest.lsn(), state);
        KeyRange rest = new KeyRange(from, range.upper());
        return new Scan(newest, false, rest, Direction.FORWARD, () -> work.overlayNewer(newest, rest));
    }

    private Attempt tryToTake(byte[] key, long lsn) {
        from = key;
        work.reserveLock(key);
        Footprint reads = work.reads.footprint();
        state.lock.lock();
        try {
            lifecycle.checkActive();
            if (state.locks().passOver(lifecycle.owner(), key)) {
                return Attempt.PASSED_OVER;
            }
            if (state.firstChanged(Footprint.ofKeys(List.of(key)), lsn) != null) {
                return Attempt.LOOK_AGAIN;
            }
            turn = locking.tryLock(work, reads, key);
            return turn == null ? Attempt.TAKEN : Attempt.LOOK_AGAIN;
        } finally {
            state.lock.unlock();
        }
    }

    private void giveBackTurn() {
        state.lock.lock();
        try {
            state.locks().releaseBorrowed(lifecycle.owner());
        } finally {
            state.lock.unlock();
        }
    }
}
