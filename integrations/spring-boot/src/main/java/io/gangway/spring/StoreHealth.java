package io.gangway.spring;

import io.gangway.Store;
import io.gangway.twophase.ResourceManager;
import io.gangway.twophase.XaConnection;
import io.gangway.twophase.spi.StoreCondition;
import java.time.Duration;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.springframework.boot.actuate.health.AbstractHealthIndicator;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.Status;

/**
 * Down when the store is closed or has failed; out of service while its disk is full, or it has branches that nothing
 * recovers. It is degraded while its archive fails or lags, or its last backup is too old.
 */
final class StoreHealth extends AbstractHealthIndicator {
    /** Spring leaves a status that it does not know out of the application's, so the service keeps its traffic. */
    static final Status DEGRADED = new Status("DEGRADED", "The store works, but would not outlive its disk");

    private final Store store;
    private final GangwayProperties properties;

    StoreHealth(Store store, GangwayProperties properties) {
        super("The Gangway store is closed or has failed");
        this.store = store;
        this.properties = properties;
    }

    @Override
    protected void doHealthCheck(Health.Builder health) throws XAException {
        ResourceManager manager = ResourceManager.of(store);
        try (XaConnection connection = manager.connect()) {
            // Without a scan this does not count as recovery, but it does fail on a failed store.
            connection.xaResource().recover(XAResource.TMNOFLAGS);
        }
        int unrecovered = manager.unrecovered();
        boolean diskFull = StoreCondition.isDiskFull(store);
        StoreCondition.Safety safety = StoreCondition.safety(store);
        health.status(unrecovered > 0 || diskFull ? Status.OUT_OF_SERVICE : isSafe(safety) ? Status.UP : DEGRADED)
                .withDetail("diskFull", diskFull)
                .withDetail("inDoubt", manager.inDoubt().size())
                .withDetail("unrecovered", unrecovered);
        if (safety.archives()) {
            health.withDetail("archivedPosition", safety.archivedPosition())
                    .withDetail("archiveLagMillis", safety.archiveLag().toMillis());
        }
        if (safety.archiveFailure() != null) {
            health.withDetail("archiveFailure", safety.archiveFailure());
        }
        if (safety.backupAge() != null) {
            health.withDetail("backupAgeMillis", safety.backupAge().toMillis());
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
