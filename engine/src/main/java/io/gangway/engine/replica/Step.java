package io.gangway.engine.replica;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.record.HiddenChange;
import io.gangway.engine.record.HiddenKeys;
import io.gangway.engine.record.PreparedId;
import io.gangway.engine.record.PreparedState;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.view.Pin;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The deciding of one entry's requests, each of which sees those before it. Used once, by one thread, while nothing
 * else commits.
 *
 * <p>A verdict depends on the request and on what is stored: never on clocks, options, buffers or this member's locks.
 * A prepared transaction that an earlier request of the entry has resolved still counts as being in the way, since that
 * spares taking its claims out of the lock table; the request is merely sent again.
 */
final class Step implements AutoCloseable {
    private final StoreState state;
    private final Books books;
    private final Entry entry;
    private final Effects effects;
    private final Pin pin;
    private final Stored stored;
    private final Set<PreparedId> prepared = new HashSet<>();
    private final PackedBatch claimedWrites = new PackedBatch();
    private final PackedBatch claimedReads = new PackedBatch();
    private final Set<PreparedId> resolved = new HashSet<>();
    private final Set<Integer> dropped = new HashSet<>();
    private boolean createdTable;

    Step(StoreState state, Books books, Entry entry) {
        this.state = state;
        this.books = books;
        this.entry = entry;
        this.effects = new Effects(entry.requests().size() == 1);
        this.pin = state.views().pin(Pin.Use.MAINTENANCE);
        this.stored = new Stored(pin, effects.writes());
    }

    /** Decides every request, and returns the entry's record, which has the verdicts in it. */
    StoreRecord decide(Position position) {
        books.begin(entry, effects.writes());
        int[] verdicts = new int[entry.requests().size()];
        for (int i = 0; i < verdicts.length; i++) {
            verdicts[i] = decide(Request.decode(entry.requests().get(i)));
        }
        books.end(entry, position, pin.lsn() + 1, verdicts, effects.writes());
        return effects.toRecord().at(entry.timeMicros());
    }

    private int decide(Request request) {
        if (request instanceof Request.Write write) {
            int changed = firstChanged(write);
            return changed >= 0 ? Verdict.conflictAt(changed) : write(write).code();
        } else if (request instanceof Request.Piece piece) {
            return addPiece(piece);
        } else if (request instanceof Request.Resolve resolve) {
            return resolve(resolve).code();
        } else if (request instanceof Request.TakeTurn take) {
            books.setTurns(books.turns().with(entry.member(), take.tables()), effects.writes());
            return (entry.member().equals(books.turns().holder()) ? Verdict.DONE : Verdict.TURN).code();
        } else if (request instanceof Request.EndTurn end) {
            books.setTurns(books.turns().without(end.member()), effects.writes());
        } else {
            books.start();
        }
        return Verdict.DONE.code();
    }

    private int addPiece(Request.Piece piece) {
        if (!books.expects(entry.member(), piece)) {
            return Verdict.AGAIN.code();
        }
        if (piece.isLast()) {
            return decide(Request.decode(books.assemble(entry.member(), piece, stored, effects.writes())));
        }
        books.addPiece(entry.member(), piece, effects.writes());
        return Verdict.DONE.code();
    }

    /** Returns the place of the first item of evidence that no longer holds, or -1. */
    private int firstChanged(Request.Write write) {
        Evidence item = new Evidence(write.evidence());
        for (int place = 0; item.next(); place++) {
            if (!exists(item.table())
                    || !(isUntouched(item.footprint(), write.snapshotLsn()) || item.holdsIn(stored))) {
                return place;
            }
        }
        return -1;
    }

    /**
     * Says whether the buffers prove an item unchanged since the sender's snapshot, which spares reading it again. The
     * sender's LSN is valid here too, since each entry is one record on every member.
     */
    private boolean isUntouched(Footprint item, long lsn) {
        return item.sharedWith(effects.writes()) == null && underLock(() -> state.provesUnchanged(item, lsn));
    }

    private boolean underLock(BooleanSupplier question) {
        state.lock.lock();
        try {
            return question.getAsBoolean();
        } finally {
            state.lock.unlock();
        }
    }

    private boolean exists(int table) {
        return HiddenKeys.isHidden(table) || (state.catalog().has(table) && !dropped.contains(table));
    }

    private Verdict write(Request.Write write) {
        Set<Integer> tables = new HashSet<>();
        HiddenChange change = survey(write.record(), tables);
        PreparedState preparing = change instanceof HiddenChange.Prepared added ? added.transaction() : null;
        if (preparing != null) {
            survey(preparing.writes().bytes(), tables);
        }
        if (!tables.stream().allMatch(this::exists)) {
            return change instanceof HiddenChange.TableDropped ? Verdict.DECLINED : Verdict.DROPPED;
        }
        Verdict refusal = refusalOf(change);
        if (refusal != null) {
            return refusal;
        }
        if (isClaimed(write, preparing)) {
            return Verdict.AGAIN;
        }
        if (books.turns().keepsOut(entry.member(), tables)) {
            if (!books.turns().has(entry.member())) {
                books.setTurns(books.turns().with(entry.member(), Set.of()), effects.writes());
            }
            return Verdict.TURN;
        }
        effects.add(write.record(), change != null);
        note(change, tables);
        if (write.endsTurn()) {
            books.setTurns(books.turns().without(entry.member()), effects.writes());
        }
        return Verdict.DONE;
    }

    /** Gathers the users' tables that a record writes to, and returns its first hidden change, or null. */
    private static @Nullable HiddenChange survey(ByteBuffer record, Set<Integer> tables) {
        HiddenChange first = null;
        for (Batch write = new Batch(record); write.next(); ) {
            if (!HiddenKeys.isHidden(write.table())) {
                tables.add(write.table());
            } else if (first == null) {
                first = HiddenKeys.decode(write.key(), write.kind() == Batch.Kind.PUT ? write.valueInPlace() : null);
            }
        }
        return first;
    }

    private @Nullable Verdict refusalOf(@Nullable HiddenChange change) {
        if (change instanceof HiddenChange.TableCreated created) {
            boolean free = !createdTable
                    && state.catalog().find(created.table().name()) == null
                    && state.catalog().isUnused(created.table());
            return free ? null : Verdict.DECLINED;
        }
        if (change instanceof HiddenChange.Prepared added) {
            PreparedId id = added.transaction().id();
            if (resolved.contains(id)) {
                return Verdict.AGAIN;
            }
            boolean taken = state.prepared().find(id) != null || prepared.contains(id);
            return taken ? Verdict.DECLINED : null;
        }
        return null;
    }

    private boolean isClaimed(Request.Write write, @Nullable PreparedState preparing) {
        if (prepared.isEmpty() && state.prepared().isEmpty()) {
            return false;
        }
        Footprint writes = preparing == null
                ? PackedBatch.indexOf(write.record())
                : preparing.writes().footprint();
        Footprint reads =
                preparing == null ? Footprint.none() : preparing.reads().footprint();
        return claimedWrites.sharedWith(writes) != null
                || claimedWrites.sharedWith(reads) != null
                || claimedReads.sharedWith(writes) != null
                || underLock(() -> state.locks().isClaimed(writes, reads));
    }

    private void note(@Nullable HiddenChange change, Set<Integer> tables) {
        if (change instanceof HiddenChange.Prepared added && entry.requests().size() > 1) {
            prepared.add(added.transaction().id());
            added.transaction().forEachWrite(claimedWrites::addRange);
            added.transaction().reads().forEach(claimedReads::addRange);
        } else if (change instanceof HiddenChange.TableDropped) {
            dropped.addAll(tables);
        }
        createdTable |= change instanceof HiddenChange.TableCreated;
    }

    private Verdict resolve(Request.Resolve resolve) {
        PreparedState found = state.prepared().find(resolve.id());
        if (found == null || !found.preparedAt().equals(resolve.preparedAt()) || !resolved.add(resolve.id())) {
            return Verdict.DECLINED;
        }
        effects.addOutcome(found, resolve.commit(), resolve.heuristic());
        return Verdict.DONE;
    }

    @Override
    public void close() {
        pin.close();
    }
}
