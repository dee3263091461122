package io.gangway.jta;

import io.gangway.Store;
import io.gangway.WriteAccess;
import io.gangway.twophase.ResourceManager;
import jakarta.transaction.TransactionManager;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import javax.transaction.xa.XAResource;

/**
 * A store as a resource of a Jakarta transaction manager. Thread-safe.
 *
 * <pre>{@code
 * JtaResource resource = Narayana.register(store, "bank");
 * WriteAccess access = resource.access(transactionManager);
 * }</pre>
 *
 * <p>Close the manager first, then this, then the store. Under Narayana the first two may come in either order.
 */
public final class JtaResource implements AutoCloseable {
    private final Store store;
    private final Enlistments enlistments;
    private final Runnable unregister;

    JtaResource(Store store, UnaryOperator<XAResource> wrapper, IntSupplier timeoutSeconds, Runnable unregister) {
        this.store = store;
        this.enlistments = new Enlistments(store, wrapper, timeoutSeconds);
        this.unregister = unregister;
    }

    /**
     * Returns a resource for a manager other than {@link Narayana} and {@link Atomikos}. Nothing recovers it until you
     * give the manager a {@code ResourceManager.of(store).connect().xaResource()} for that.
     */
    public static JtaResource unregistered(Store store) {
        ResourceManager.of(store);
        return new JtaResource(store, UnaryOperator.identity(), () -> 0, () -> {});
    }

    /**
     * Returns reads and writes that belong to the calling thread's transaction, in which they enlist the store on
     * first use. Any number of threads may share the result.
     *
     * <p>Outside a transaction, and after its commit, reads see what is committed, and writes and {@code getForUpdate}
     * throw {@link IllegalStateException}. So does everything in a transaction that has been rolled back.
     */
    public WriteAccess access(TransactionManager manager) {
        return new JtaAccess(store, enlistments, Objects.requireNonNull(manager, "manager"));
    }

    /** Withdraws the store from recovery and from new transactions. The store stays open. May be called twice. */
    @Override
    public void close() {
        if (enlistments.close()) {
            unregister.run();
        }
    }

    /** Checks the arguments of a registration, and opens the store's resource manager. */
    static void checkRegistration(Store store, String name, int maxNameBytes) {
        if (name.isBlank() || name.getBytes(StandardCharsets.UTF_8).length > maxNameBytes) {
            throw new IllegalArgumentException(
                    "A resource name must not be blank, and may have at most " + maxNameBytes + " bytes");
        }
        ResourceManager.of(store);
    }
}
