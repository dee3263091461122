package io.gangway.engine.admin;

import io.gangway.checkpoint.policy.Cause;
import io.gangway.checkpoint.policy.Pacer;
import io.gangway.engine.Engine;
import io.gangway.engine.StoreDirectory;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.MergedChanges;
import io.gangway.engine.merge.RootPublisher;
import io.gangway.engine.page.Identity;
import io.gangway.engine.record.HiddenKeys;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.Scan;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Copies all that a snapshot sees, but unlogged tables and a cluster's books, into a new store as one packed tree.
 * Prepared transactions are entries like any other, so the copy needs none of the log. Its root records the last commit
 * that it holds, and its own positions go on from there.
 */
public final class Backup {
    /**
     * What a backup copies.
     *
     * @param origin null if the snapshot's last commit is not known to be durable
     * @param prepared gives the entries of the prepared transactions as of an LSN, which the snapshot may lack
     */
    private record Moment(
            Pin pin, HistoryPoint point, Identity.@Nullable Origin origin, LongFunction<Changes> prepared) {}

    private Backup() {}

    /** Returns the last commit that the copy holds, or {@link HistoryPoint#START} if that is not known. */
    static HistoryPoint write(Engine engine, Path target) throws IOException {
        long beganMicros = engine.state().marks().nowMicros();
        // It is read before the pin is taken, so that this archive begins no later than the backup.
        long standIn = engine.archive().standIn();
        Moment moment = pinDurable(engine);
        try (Pin pin = moment.pin) {
            StoreDirectory.backUp(
                    engine.settings(), target, moment.point.lsn(), content(engine, moment, engine::maintained));
        }
        engine.pages().note(old -> old.backedUpAt(beganMicros, standIn));
        engine.archive().hurry();
        return moment.point;
    }

    /**
     * Pins the last commit, and makes it durable. A crash could otherwise take its position back, and give that to
     * another commit.
     */
    private static Moment pinDurable(Engine engine) {
        StoreState state = engine.state();
        Pin pin = state.views().pin(Pin.Use.MAINTENANCE);
        try {
            Moment applied = advance(engine, pin);
            HistoryPoint point = applied.point;
            engine.log().sync(point.lsn());
            // A copy of a backup stands for the same moment of the same history.
            Identity.Origin same =
                    engine.settings().readOnly() && engine.pages().safekeeping().archive() == null
                            ? originIfUnchanged(engine)
                            : null;
            return new Moment(
                    pin,
                    point,
                    same != null ? same : new Identity.Origin(engine.log().salt(), point.lsn(), point.timeMicros()),
                    applied.prepared);
        } catch (IOException e) {
            // A store that has stopped writing needs its backup all the more, and gets one of what is visible.
            pin.close();
            return pinVisible(state);
        } catch (RuntimeException | Error e) {
            pin.close();
            throw e;
        }
    }

    private static Moment pinVisible(StoreState state) {
        state.lock.lock();
        try {
            LongFunction<Changes> prepared = state.prepared().entries();
            return new Moment(state.views().pin(Pin.Use.MAINTENANCE), HistoryPoint.START, null, prepared);
        } finally {
            state.lock.unlock();
        }
    }

    /**
     * Moves the pin to the last applied commit, since no other's time and hash are known. It has the archive begin a
     * new file there.
     */
    private static Moment advance(Engine engine, Pin pin) {
        StoreState state = engine.state();
        state.lock.lock();
        try {
            state.views().advance(pin);
            engine.archive().cutAfter(pin.lsn());
            return new Moment(pin, state.marks().point(), null, state.prepared().entries());
        } finally {
            state.lock.unlock();
        }
    }

    /** Returns where a store was copied from, if it is a backup that has had no commit since. */
    static Identity.@Nullable Origin originIfUnchanged(Engine engine) {
        Identity identity = engine.pages().identity();
        Identity.Origin origin = identity == null ? null : identity.origin();
        return origin != null && origin.position() == engine.state().marks().applied() ? origin : null;
    }

    /**
     * Returns what writes a read-only store's snapshot as a new store's pages and root, and reports each entry's bytes.
     */
    static StoreDirectory.Content content(
            Engine engine, Pin pin, HistoryPoint point, Identity.@Nullable Origin origin, LongConsumer progress) {
        return content(engine, new Moment(pin, point, origin, lsn -> Changes.NONE), progress);
    }

    private static StoreDirectory.Content content(Engine engine, Moment moment, LongConsumer progress) {
        Identity source = engine.pages().identity();
        UUID store = source == null ? UUID.randomUUID() : source.store();
        return (target, rootFile, logSalt) -> {
            Pacer pacer = engine.checkpointer().newPacer(Cause.BACKUP);
            try (Scan scan = moment.pin.scanStored(KeyRange.LOGGED)) {
                RootPublisher.publishFirst(
                        target,
                        rootFile,
                        engine.pages().fullFileBytes(),
                        new Identity(store, logSalt, moment.origin, false),
                        moment.point,
                        new MergedChanges(moment.prepared.apply(moment.pin.lsn()), entriesOf(scan, progress)),
                        pacer);
            }
            engine.checkpointer().reports().add(pacer.report());
        };
    }

    /** Returns the entries of a scan that belong in a plain store, and reports the bytes of each. */
    public static Changes entriesOf(Scan scan, LongConsumer progress) {
        return () -> {
            while (scan.next()) {
                byte[] key = scan.key();
                if (Keys.table(key) != HiddenKeys.CLUSTER) {
                    byte[] value = scan.value();
                    progress.accept((long) key.length + value.length);
                    return new Changes.Change(key, null, ByteBuffer.wrap(value), false, scan.deadline());
                }
            }
            return null;
        };
    }
}
