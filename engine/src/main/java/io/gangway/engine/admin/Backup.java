package io.gangway.engine.admin;

import io.gangway.checkpoint.policy.Cause;
import io.gangway.checkpoint.policy.Pacer;
import io.gangway.engine.Engine;
import io.gangway.engine.StoreDirectory;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Settings;
import io.gangway.engine.merge.RootPublisher;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.Scan;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * Copies all that a snapshot sees, but unlogged tables, into a new store as one packed tree. Prepared transactions are
 * entries like any other, so the copy needs none of the log.
 */
final class Backup {
    private Backup() {}

    static void write(Engine engine, Path target) throws IOException {
        try (Pin pin = engine.state().views().pin(Pin.Use.MAINTENANCE)) {
            StoreDirectory.backUp(
                    engine.settings(), target, (settings, rootFile) -> copy(engine, pin, settings, rootFile));
        }
    }

    private static void copy(Engine engine, Pin pin, Settings target, Path rootFile) throws IOException {
        Pacer pacer = engine.checkpointer().newPacer(Cause.BACKUP);
        try (Scan scan = pin.scan(KeyRange.LOGGED, Direction.FORWARD)) {
            Changes entries =
                    () -> scan.next() ? new Changes.Change(scan.key(), null, ByteBuffer.wrap(scan.value())) : null;
            RootPublisher.publishFirst(target, rootFile, engine.pages().fullFileBytes(), entries, pacer);
        }
        engine.checkpointer().reports().add(pacer.report());
    }
}
