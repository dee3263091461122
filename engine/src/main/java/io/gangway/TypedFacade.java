package io.gangway;

import io.gangway.engine.Backend;
import io.gangway.engine.Facade;
import io.gangway.engine.common.Settings;
import io.gangway.engine.common.Sizes;
import io.gangway.engine.view.Reads;
import io.gangway.io.Environment;
import java.nio.file.Path;

/** The way in for a cluster's replica, which finds this class by its name. */
record TypedFacade(Options options) implements Facade {
    @Override
    public Settings settings(Path directory, Environment environment, Sizes sizes) {
        return options.settings(directory, environment, sizes);
    }

    @Override
    public Store store(Backend backend) {
        return new TypedStore(backend, null);
    }

    @Override
    public ReadAccess reads(Backend backend, Reads reads) {
        return new TypedReads(backend, reads);
    }
}
