package io.gangway.engine.admin;

import io.gangway.checkpoint.policy.Cause;
import io.gangway.checkpoint.policy.Pacer;
import io.gangway.engine.Engine;
import io.gangway.engine.StoreDirectory;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Settings;
import io.gangway.engine.merge.RootPublisher;
import io.gangway.engine.page.Identity;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.Scan;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Copies all that a snapshot sees, but unlogged tables, into a new store as one packed tree. Prepared transactions are
 * entries like any other, so the copy needs none of the log. Its root records the last commit that it holds.
 */
final class Backup {
    /** A snapshot, and its last commit, if that is known to be durable. */
    private record Moment(Pin pin, Identity.@Nullable Origin origin) {}

    private Backup() {}

    static void write(Engine engine, Path target) throws IOException {
        Moment moment = pinDurable(engine);
        try (Pin pin = moment.pin) {
            Identity source = engine.pages().identity();
            UUID store = source == null ? UUID.randomUUID() : source.store();
            StoreDirectory.backUp(
                    engine.settings(),
                    target,
                    (settings, rootFile, logSalt) ->
                            copy(engine, pin, settings, rootFile, new Identity(store, logSalt, moment.origin)));
        }
    }

    /** The log is synced first, since a crash could otherwise take the position back, and give it to another commit. */
    private static Moment pinDurable(Engine engine) {
        StoreState state = engine.state();
        Pin pin = state.views().pin(Pin.Use.MAINTENANCE);
        try {
            Identity.Origin origin = advance(state, pin, engine.log().salt());
            engine.log().sync(origin.position());
            return new Moment(pin, origin);
        } catch (IOException e) {
            // A store that has stopped writing needs its backup all the more, and gets one of what is visible.
            pin.close();
            return new Moment(state.views().pin(Pin.Use.MAINTENANCE), null);
        } catch (RuntimeException | Error e) {
            pin.close();
            throw e;
        }
    }

    /** Only the time of the last applied commit is known, so the pin moves there. */
    private static Identity.Origin advance(StoreState state, Pin pin, long logSalt) {
        state.lock.lock();
        try {
            state.views().advance(pin);
            return new Identity.Origin(logSalt, pin.lsn(), state.marks().timeMicros());
        } finally {
            state.lock.unlock();
        }
    }

    private static void copy(Engine engine, Pin pin, Settings target, Path rootFile, Identity identity)
            throws IOException {
        Pacer pacer = engine.checkpointer().newPacer(Cause.BACKUP);
        try (Scan scan = pin.scanStored(KeyRange.LOGGED)) {
            Changes entries = () -> scan.next()
                    ? new Changes.Change(scan.key(), null, ByteBuffer.wrap(scan.value()), false, scan.deadline())
                    : null;
            RootPublisher.publishFirst(target, rootFile, engine.pages().fullFileBytes(), identity, entries, pacer);
        }
        engine.checkpointer().reports().add(pacer.report());
    }
}
