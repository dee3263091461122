package io.gangway;

import io.gangway.engine.Engine;
import io.gangway.engine.common.Settings;
import io.gangway.engine.common.Sizes;
import io.gangway.io.Environment;
import io.gangway.testing.SmallSizes;
import java.nio.file.Path;

/** Opens stores on a simulated disk or clock. */
public final class TestStores {
    private TestStores() {}

    public static Store open(Path directory, Options options, Environment environment) {
        return open(directory, options, environment, Sizes.DEFAULT);
    }

    public static Store open(Path directory, Options options, Environment environment, long pageFileBytes) {
        return open(directory, options, environment, SmallSizes.withPageFileBytes(Sizes.DEFAULT, pageFileBytes));
    }

    public static Store open(Path directory, Options options, Environment environment, Sizes sizes) {
        return TypedStore.open(directory, options, environment, sizes);
    }

    public static Settings settings(Path directory, Options options, Environment environment, Sizes sizes) {
        return options.settings(directory, environment, sizes);
    }

    /** Runs the background work of a store without threads once. */
    public static void step(Store store) {
        engine(store).step();
    }

    public static Engine engine(Store store) {
        return ((TypedStore) store).backend.engine();
    }
}
