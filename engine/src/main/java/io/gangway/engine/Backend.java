package io.gangway.engine;

import io.gangway.Sequence;
import io.gangway.engine.record.PreparedId;
import io.gangway.engine.spi.PreparedBranch;
import io.gangway.engine.state.TableInfo;
import io.gangway.engine.tx.Tables;
import io.gangway.engine.view.Reads;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the public classes work on: one engine for good, or whichever holds a cluster member's copy of the store at the
 * moment. Thread-safe.
 */
public interface Backend {
    /** Returns the engine, after waiting for a replacement that is under way. */
    Engine engine();

    /** Throws {@link IllegalStateException} if the store is closed. */
    default void checkOpen() {
        engine().checkOpen();
    }

    /** Runs work that has no effect unless it returns, and again if the engine was replaced under it. */
    default <T extends @Nullable Object> T call(Function<Engine, T> work) {
        return work.apply(engine());
    }

    /** As {@link #call}, for work without a result. */
    default void run(Consumer<Engine> work) {
        call(engine -> {
            work.accept(engine);
            return true;
        });
    }

    /** As {@link #call}, on a state with every commit that has returned. */
    default <T extends @Nullable Object> T callLatest(Function<Engine, T> work) {
        engine().catchUp();
        return call(work);
    }

    /** Returns reads that see every commit that has returned. */
    default Reads reads() {
        return engine().state().views();
    }

    /** Returns what {@link Tables#open} does. */
    default TableInfo table(String name, boolean unlogged, int keyCodec, int valueCodec) {
        checkOpen();
        return engine().tables().open(name, unlogged, keyCodec, valueCodec);
    }

    /** Returns a sequence that works for as long as the store is open. */
    default Sequence sequence(String name) {
        return engine().sequences().get(name);
    }

    /** Returns a handle on a prepared transaction that works for as long as the store is open. */
    default PreparedBranch lasting(PreparedId.Space space, PreparedBranch handle) {
        return handle;
    }

    default void close() {
        engine().close();
    }

    /** A store that stands alone. */
    record Single(Engine engine) implements Backend {}
}
