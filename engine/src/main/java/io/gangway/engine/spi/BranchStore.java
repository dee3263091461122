package io.gangway.engine.spi;

import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A store, as the XA resource manager sees it. Thread-safe.
 *
 * <p>Branch ids have 1 to 256 bytes, in a namespace apart from {@code Transaction.prepare}'s. After close, every
 * method throws {@link IllegalStateException}.
 */
public interface BranchStore {
    /** Returns the store's absolute directory, also after close. */
    Path directory();

    @Nullable
    MeterRegistry meterRegistry();

    /** Begins a serializable transaction that fails at once where it would wait for another with the same global id. */
    BranchTransaction beginBranch(byte[] globalId);

    /** Returns the branches whose prepare is durable, and whose outcome is not. */
    List<PreparedBranch> preparedBranches();

    /** Says whether the store is a cluster's member, whose branches other members prepare and resolve too. */
    boolean isShared();

    /**
     * Returns once this store has applied every commit that has returned on any member of its cluster. The listings
     * here do not wait for that by themselves.
     */
    void catchUp();

    /** Returns a prepared branch of a shared store, or null. */
    @Nullable
    PreparedBranch preparedBranch(byte[] id);

    /** Returns the durable heuristic outcomes that {@link PreparedBranch#resolve} left, by branch id. */
    List<Map.Entry<byte[], byte[]>> heuristics();

    /** Durably removes a heuristic outcome. */
    void forget(byte[] id);

    /** Throws {@link IllegalStateException} if the store is closed, and {@code StoreFailedException} if it failed. */
    void checkUsable();

    /** Says whether the log or a checkpoint has found the disk full, and has found no room since. */
    boolean isDiskFull();

    Protection protection();

    /** Returns the store's one object of a type, made on first use, and closed when the store closes. */
    <T extends AutoCloseable> T attachment(Class<T> type, Supplier<T> factory);
}
