package io.gangway.engine.view;

import io.gangway.engine.buffer.WriteBuffer;
import io.gangway.engine.common.Batch;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.tree.Tree;
import io.gangway.io.Clock;
import io.gangway.io.Gate;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The current {@link View}, the marks that say how much of it may be read, and the commit lock, under which it changes.
 * Thread-safe. As {@link Reads} it gives the newest visible data, and never waits for a writer.
 *
 * <p>A commit is <em>applied</em> when it is in the buffer, and <em>visible</em> when it is also durable, or a later
 * commit that need not be durable has been revealed. A tree only ever holds visible commits.
 */
public final class Views implements Reads {
    private final ReentrantLock commitLock = new ReentrantLock();
    private final Gaps gaps = new Gaps();
    private final AtomicLong revealed = new AtomicLong();
    private final Set<Pin> pins = ConcurrentHashMap.newKeySet();
    private final LongSupplier durable;
    private final Gate gate;
    private final Clock clock;
    private final Waits waits;

    // Written under the commit lock.
    private volatile @Nullable View current;
    private volatile long applied;

    /** The current buffers, and before them those that an open transaction may conflict with; oldest first. */
    private volatile List<WriteBuffer> history;

    public Views(PageStore pages, LongSupplier durable, Gate gate, Clock clock, Waits waits) {
        this.durable = durable;
        this.gate = gate;
        this.clock = clock;
        this.waits = waits;
        Manifest manifest = pages.current().manifest();
        WriteBuffer active = new WriteBuffer(manifest.lsn(), null);
        applied = manifest.lsn();
        history = List.of(active);
        current = new View(active, null, Tree.of(pages.reader(), manifest), pages.current());
    }

    public View current() {
        View view = current;
        if (view == null) {
            throw Gate.closed();
        }
        return view;
    }

    /** Returns the size of the active buffer, or zero after close. */
    public long activeBytes() {
        View view = current;
        return view == null ? 0 : view.active().bytes();
    }

    public long applied() {
        return applied;
    }

    public long visible() {
        return Math.min(Math.max(durable.getAsLong(), revealed.get()), applied);
    }

    /** Makes the commits through an applied LSN visible, durable or not. */
    public void reveal(long lsn) {
        if (lsn > visible()) {
            revealed.accumulateAndGet(lsn, Math::max);
        }
    }

    /** Takes the commit lock. Nothing under it may wait for the disk. */
    public void lock() {
        waits.lock(commitLock, WaitEvent.COMMIT_LOCK);
    }

    public void unlock() {
        commitLock.unlock();
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        int ticket = gate.enter();
        View view = current();
        try {
            // Pins nothing: pages are only freed after the view has changed.
            byte[] value = view.get(key, visible());
            if (view == current) {
                return value;
            }
        } catch (RuntimeException e) {
            if (view == current) {
                throw e;
            }
        } finally {
            gate.leave(ticket);
        }
        try (Pin pin = pin(Pin.Use.MAINTENANCE)) {
            return pin.get(key);
        }
    }

    @Override
    public Scan scan(KeyRange range, Direction direction) {
        Pin pin = pin(Pin.Use.SNAPSHOT);
        return new Scan(pin, true, range, direction, () -> pin.source(range, direction));
    }

    /** Pins the newest state: for a transaction the applied one, and otherwise the visible one. */
    public Pin pin(Pin.Use use) {
        while (true) {
            View view = current();
            long lsn = use == Pin.Use.TRANSACTION ? applied : visible();
            Pin pin = new Pin(this, gate, use, new Pin.State(view, lsn), clock.nanos());
            pins.add(pin);
            // Whoever changes the view looks at the pins afterwards, so it sees this one or this sees the change.
            if (view == current) {
                return pin;
            }
            pin.close();
        }
    }

    /** Moves a transaction's pin to the applied state. Under the commit lock. */
    public void advance(Pin pin) {
        pin.moveTo(new Pin.State(current(), applied));
    }

    void forget(Pin pin) {
        pins.remove(pin);
    }

    /** Applies a commit: its log record, and its writes to unlogged tables. Under the commit lock. */
    public void apply(long lsn, byte[] logged, byte[] unlogged) {
        apply(lsn, logged);
        apply(lsn, unlogged);
        applied = lsn;
    }

    private void apply(long lsn, byte[] record) {
        current().active().apply(lsn, record);
        if (gaps.isUsed()) {
            for (Batch batch = new Batch(ByteBuffer.wrap(record)); batch.next(); ) {
                if (batch.kind() == Batch.Kind.PUT) {
                    gaps.cut(batch.key());
                }
            }
        }
    }

    /** Returns the buffers that hold every commit after any open transaction's LSN, oldest first. */
    public List<WriteBuffer> history() {
        return history;
    }

    /** Freezes the active buffer for a checkpoint, and returns the last LSN in it. No other may be frozen. */
    public long freeze() {
        WriteBuffer next = new WriteBuffer(applied, current().active());
        lock();
        try {
            View view = current();
            history = Stream.concat(history.stream(), Stream.of(next)).toList();
            current = new View(next, view.active(), view.tree(), view.root());
            return applied;
        } finally {
            unlock();
        }
    }

    /** Moves on to a tree that was just published, which may have taken in all of the frozen buffer. */
    public void install(Tree tree, PageStore.Published root, boolean merged) {
        lock();
        try {
            View view = current();
            current = new View(view.active(), merged ? null : view.frozen(), tree, root);
        } finally {
            unlock();
        }
    }

    /** Forgets the oldest buffers of the history, which must not be current. */
    void trimHistory(long throughLsn) {
        lock();
        try {
            View view = current();
            history = history.stream()
                    .dropWhile(old -> old != view.active() && old != view.frozen() && old.lastLsn() <= throughLsn)
                    .toList();
        } finally {
            unlock();
        }
    }

    Set<Pin> pins() {
        return pins;
    }

    Gaps gaps() {
        return gaps;
    }

    /** Remembers a range that a scan found empty, unless a writer has the lock: readers never wait for one. */
    void addGap(KeyRange range, long lsn) {
        if (commitLock.tryLock()) {
            try {
                View view = current();
                WriteBuffer frozen = view.frozen();
                if (lsn >= view.root().manifest().lsn()) {
                    gaps.add(
                            range,
                            lsn,
                            part -> view.active().writtenSince(part, lsn, false) == null
                                    && (frozen == null || frozen.writtenSince(part, lsn, false) == null));
                }
            } finally {
                commitLock.unlock();
            }
        }
    }

    /** Ends every pin. */
    public void revokeAll() {
        pins.forEach(pin -> pin.revoke(Gate::closed));
    }

    /** Lets go of the buffers, and refuses new pins. */
    public void close() {
        current = null;
        history = List.of();
        revokeAll();
    }
}
