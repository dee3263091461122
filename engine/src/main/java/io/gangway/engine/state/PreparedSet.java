package io.gangway.engine.state;

import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Keys;
import io.gangway.engine.lock.Claims;
import io.gangway.engine.lock.LockTable;
import io.gangway.engine.record.HiddenChange;
import io.gangway.engine.record.PreparedId;
import io.gangway.engine.record.PreparedState;
import io.gangway.engine.record.Section;
import io.gangway.engine.record.StoreRecord;
import io.gangway.io.Clock;
import io.gangway.wal.core.Reservation;
import java.time.Duration;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The prepared transactions, as their hidden table has them. Any thread may look; {@link StoreState} makes the changes.
 * The lock table holds the claims of exactly those that are here as of the applied LSN.
 *
 * <p>Each is stored by an ordinary commit. So it lives in the log and in memory, reaches a page only if it outlives a
 * checkpoint, and pins no log.
 */
public final class PreparedSet {
    private static final class Entry extends Roster.Member {
        final PreparedState state;
        final Claims claims;

        /** When it was prepared, by the monotonic clock. */
        final long sinceNanos;

        Entry(PreparedState state, long lsn, Clock clock) {
            super(lsn);
            this.state = state;
            Duration age = Duration.between(state.preparedAt(), clock.now());
            this.sinceNanos = clock.nanos() - (age.isNegative() ? 0 : Clock.toNanos(age));
            this.claims = new Claims(state.id().bytes(), state.globalId());
            claim(state.writes(), claims.writes());
            claim(state.locked(), claims.writes());
            claim(state.reads(), claims.reads());
        }

        private static void claim(Section section, Claims.Part part) {
            PackedBatch index = section.index();
            if (index != null) {
                part.addAll(index);
            } else {
                section.forEach(part::add);
            }
        }
    }

    private final LockTable locks;
    private final Clock clock;
    private final Roster<PreparedId, Entry> entries;
    private volatile long heapBytes;

    PreparedSet(Marks marks, LockTable locks, Clock clock) {
        this.clock = clock;
        this.locks = locks;
        this.entries = new Roster<>(marks);
    }

    /** Adds a transaction, in place of any with the same id. */
    void add(PreparedState state, long lsn) {
        remove(state.id(), lsn);
        Entry entry = new Entry(state, lsn, clock);
        entries.add(state.id(), entry);
        locks.add(entry.claims);
        heapBytes += state.heapBytes();
    }

    void remove(PreparedId id, long lsn) {
        Entry entry = entries.remove(id, lsn);
        if (entry != null) {
            locks.remove(entry.claims);
            heapBytes -= entry.state.heapBytes();
        }
    }

    long heapBytes() {
        return heapBytes;
    }

    void forgetDurablyRemoved() {
        entries.forgetDurablyRemoved();
    }

    public boolean isEmpty() {
        return entries.applied().isEmpty();
    }

    /** Returns a transaction as of the applied LSN, or null. It is the same object for as long as it is prepared. */
    public @Nullable PreparedState find(PreparedId id) {
        Entry entry = entries.get(id);
        return entry == null ? null : entry.state;
    }

    /** Returns those whose prepare is durable, and whose outcome is not, in no order. */
    public List<PreparedState> inDoubt() {
        return entries.durable().stream().map(entry -> entry.state).toList();
    }

    /**
     * Returns what gives their entries in the hidden table as of an LSN, which a snapshot may lack; see {@link
     * Postponed}. The LSN must be the visible or the applied one, read later in the same hold of the commit lock.
     */
    public LongFunction<Changes> entries() {
        Set<Entry> known = entries.all();
        return lsn -> {
            Iterator<Changes.Change> sorted = known.stream()
                    .filter(entry -> entry.existsAt(lsn))
                    .map(entry -> entry.state.toEntry())
                    .sorted(Comparator.comparing(Changes.Change::key, Keys.ORDER))
                    .iterator();
            return () -> sorted.hasNext() ? sorted.next() : null;
        };
    }

    /** Returns the age of the oldest in doubt, or zero. */
    public Duration oldestAge() {
        List<Entry> inDoubt = entries.durable();
        long now = clock.nanos();
        return Duration.ofNanos(inDoubt.stream()
                .mapToLong(entry -> now - entry.sinceNanos)
                .max()
                .orElse(0));
    }

    /** Returns what a record does to the log space that is set aside for outcomes, if it is applied next. */
    public Reservation reservationOf(StoreRecord record) {
        if (record.hiddenChanges().isEmpty()) {
            return Reservation.NONE;
        }
        long made = 0;
        long used = 0;
        for (HiddenChange change : record.hiddenChanges()) {
            if (change instanceof HiddenChange.Prepared prepared) {
                made += prepared.transaction().reservedLogBytes();
                used += reservedBytes(prepared.transaction().id());
            } else if (change instanceof HiddenChange.Resolved resolved) {
                used += reservedBytes(resolved.id());
            }
        }
        return new Reservation(made, used);
    }

    private long reservedBytes(PreparedId id) {
        PreparedState state = find(id);
        return state == null ? 0 : state.reservedLogBytes();
    }
}
