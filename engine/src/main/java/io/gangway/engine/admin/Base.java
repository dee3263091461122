package io.gangway.engine.admin;

import io.gangway.StoreException;
import io.gangway.engine.Engine;
import io.gangway.engine.archive.ArchiveFiles;
import io.gangway.engine.archive.ArchiveReader;
import io.gangway.engine.archive.Pairing;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.Settings;
import io.gangway.engine.common.Sizes;
import io.gangway.engine.page.Identity;
import io.gangway.io.Environment;
import io.gangway.io.Text;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;

/** A backup that is open for reading, as the start from which an archive rolls forward. One thread. */
record Base(Engine engine, UUID store, long logSalt, HistoryPoint point) implements Closeable {
    /** Opens a backup, and refuses any other store. */
    static Base open(Environment environment, Sizes sizes, Path backup) throws IOException {
        if (Admin.lacksStore(environment.disk(), backup)) {
            throw new StoreException(Text.quote(backup) + " holds no whole backup; check the path");
        }
        Engine engine =
                Engine.open(Settings.defaults(backup, environment, sizes).toRead());
        Identity identity = engine.pages().identity();
        Identity.Origin origin = Backup.originIfUnchanged(engine);
        if (identity != null && origin != null) {
            return new Base(
                    engine,
                    identity.store(),
                    origin.logSalt(),
                    engine.pages().current().manifest().point());
        }
        engine.close();
        throw new StoreException(Text.quote(backup)
                + (identity == null || identity.origin() == null
                        ? " is a store, and no backup that knows its position, so it cannot be rolled forward"
                        : " was opened for writing since it was a backup, and has a history of its own now"));
    }

    /** Opens an archive just after this backup, or at its end if that comes first, and refuses any other's. */
    ArchiveReader continueIn(ArchiveFiles archive) throws IOException {
        return Pairing.openAfter(archive, store, logSalt, point);
    }

    @Override
    public void close() {
        engine.close();
    }
}
