package io.gangway.spring;

import io.gangway.Store;
import io.gangway.twophase.InDoubtBranch;
import io.gangway.twophase.ResourceManager;
import io.gangway.twophase.XaConnection;
import io.gangway.twophase.spi.StoreCondition;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * The store's health, apart from the classes in which each version of Spring Boot reports it. Thread-safe.
 *
 * <p>It is down when the store is closed or has failed, and out of service while its disk is full, or it has branches
 * that nothing recovers. It is degraded while an operator should look, although the store serves. Spring leaves that
 * status, which it does not know, out of the application's, so the service keeps its traffic.
 */
record StoreHealth(
        Store store, GangwayProperties properties, @Nullable Cluster cluster) {
    static final String UP = "UP";
    static final String DEGRADED = "DEGRADED";
    static final String OUT_OF_SERVICE = "OUT_OF_SERVICE";
    static final String FAILURE = "The Gangway store is closed or has failed";

    /** Longer than Narayana and Atomikos take to finish a branch with their default settings. */
    private static final Duration MAX_IN_DOUBT = Duration.ofMinutes(10);

    /** The health of the store's node: out of service until it is ready, and degraded while a member is missing. */
    interface Cluster {
        /** Adds the node's details, and returns its status code. */
        String check(Map<String, Object> details);
    }

    /** A status code, with its details. */
    record Report(String status, Map<String, Object> details) {}

    /** Throws if the store is down. */
    Report check() throws XAException {
        ResourceManager manager = ResourceManager.of(store);
        try (XaConnection connection = manager.connect()) {
            // This call throws if the store has failed. It starts no scan, so it does not count as recovery.
            connection.xaResource().recover(XAResource.TMNOFLAGS);
        }
        Map<String, Object> details = new LinkedHashMap<>();
        String ofNode = cluster == null ? UP : cluster.check(details);
        if (ofNode.equals(OUT_OF_SERVICE)) {
            // The listing of branches would wait for a majority.
            return new Report(ofNode, details);
        }
        List<InDoubtBranch> inDoubt = manager.inDoubt();
        // A forced branch holds no locks, and an operator has seen to it.
        Optional<Instant> oldest = inDoubt.stream()
                .filter(branch -> branch.state() == InDoubtBranch.State.PREPARED)
                .map(InDoubtBranch::preparedAt)
                .findFirst();
        int unrecovered = manager.unrecovered();
        boolean diskFull = StoreCondition.isDiskFull(store);
        StoreCondition.Safety safety = StoreCondition.safety(store);

        details.put("diskFull", diskFull);
        details.put("inDoubt", inDoubt.size());
        details.put("unrecovered", unrecovered);
        describe(safety, details);
        long forced = inDoubt.stream()
                .filter(branch -> branch.state() != InDoubtBranch.State.PREPARED)
                .count();
        if (diskFull || unrecovered > forced) {
            return new Report(OUT_OF_SERVICE, details);
        }
        boolean stuck = oldest.isPresent() && oldest.get().plus(MAX_IN_DOUBT).isBefore(Instant.now());
        return new Report(stuck || !isSafe(safety) ? DEGRADED : ofNode, details);
    }

    private static void describe(StoreCondition.Safety safety, Map<String, Object> details) {
        if (safety.archives()) {
            details.put("archivedPosition", safety.archivedPosition());
            details.put("archiveLagMillis", safety.archiveLag().toMillis());
        }
        if (safety.archiveFailure() != null) {
            details.put("archiveFailure", safety.archiveFailure());
        }
        if (safety.backupAge() != null) {
            details.put("backupAgeMillis", safety.backupAge().toMillis());
        }
    }

    private boolean isSafe(StoreCondition.Safety safety) {
        Duration maxAge = properties.getMaxBackupAge();
        boolean backedUp = maxAge == null
                || (safety.backupAge() != null && safety.backupAge().compareTo(maxAge) <= 0);
        return backedUp
                && safety.archiveFailure() == null
                && safety.archiveLag().compareTo(properties.getMaxArchiveLag()) <= 0;
    }
}
