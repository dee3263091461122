package io.gangway.engine.tools;

import io.gangway.Store;
import io.gangway.engine.Engine;

/** A store that shows its engine to the operator's tool, and to the benchmarks. */
public interface EngineAccess {
    Engine engine();

    static Engine of(Store store) {
        return ((EngineAccess) store).engine();
    }
}
