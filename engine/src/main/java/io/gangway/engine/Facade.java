package io.gangway.engine;

import io.gangway.ReadAccess;
import io.gangway.Store;
import io.gangway.engine.common.Settings;
import io.gangway.engine.common.Sizes;
import io.gangway.engine.view.Reads;
import io.gangway.io.Environment;
import java.nio.file.Path;

/** Makes the public classes, which are hidden in their package, for a store with some options. */
public interface Facade {
    Settings settings(Path directory, Environment environment, Sizes sizes);

    Store store(Backend backend);

    ReadAccess reads(Backend backend, Reads reads);
}
