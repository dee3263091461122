package io.gangway.engine;

import io.gangway.engine.common.Settings;
import io.gangway.io.Home;
import io.gangway.io.Text;
import io.gangway.io.Worker;
import java.io.Closeable;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/** Does what no commit or checkpoint is there to do, several times a second, on a thread of its own. */
final class Housekeeper implements Closeable {
    private static final Logger LOG = System.getLogger(Engine.class.getName());

    private final Settings settings;
    private final Home home;
    private final Worker worker;
    private boolean toldOfFailure;

    Housekeeper(Settings settings, Home home) {
        this.settings = settings;
        this.home = home;
        this.worker = new Worker(settings.environment(), "housekeeper", this::step);
    }

    void start() {
        worker.wake();
    }

    long step() {
        watchDirectory();
        return Home.WATCH_NANOS;
    }

    private void watchDirectory() {
        home.watch();
        Throwable cause = home.failure().cause();
        if (cause != null && !toldOfFailure) {
            toldOfFailure = true;
            LOG.log(Level.ERROR, "{0} has stopped writing: {1}", Text.quote(settings.name()), Text.quote(cause));
        }
    }

    @Override
    public void close() {
        worker.close();
    }
}
