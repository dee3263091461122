package io.gangway.cluster.ratis;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What last kept a node from serving, as a clause for messages and health. It is logged when it changes. Thread-safe.
 */
final class Trouble {
    private static final Logger LOG = System.getLogger(Trouble.class.getName());
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final String address;
    private final Map<String, Long> loggedNanos = new ConcurrentHashMap<>();
    private volatile @Nullable String clause;

    Trouble(String address) {
        this.address = address;
    }

    /** Notes what is expected to pass by itself. */
    void note(String now) {
        set(Level.INFO, now);
    }

    void warn(String now) {
        set(Level.WARNING, now);
    }

    private void set(Level level, String now) {
        clause = now;
        long nanos = System.nanoTime();
        loggedNanos.values().removeIf(logged -> nanos - logged > QUIET_NANOS);
        if (loggedNanos.putIfAbsent(now, nanos) == null) {
            LOG.log(level, "Node {0}: {1}", address, now);
        }
    }

    void clear() {
        clause = null;
    }

    @Nullable
    String clause() {
        return clause;
    }
}
