package io.gangway.spring;

import io.gangway.Store;
import io.gangway.twophase.ResourceManager;
import io.gangway.twophase.XaConnection;
import io.gangway.twophase.spi.StoreCondition;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.springframework.boot.actuate.health.AbstractHealthIndicator;
import org.springframework.boot.actuate.health.Health;

/**
 * Down when the store is closed or has failed; out of service while its disk is full, or it has branches that nothing
 * recovers.
 */
final class StoreHealth extends AbstractHealthIndicator {
    private final Store store;

    StoreHealth(Store store) {
        super("The Gangway store is closed or has failed");
        this.store = store;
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
        (unrecovered == 0 && !diskFull ? health.up() : health.outOfService())
                .withDetail("diskFull", diskFull)
                .withDetail("inDoubt", manager.inDoubt().size())
                .withDetail("unrecovered", unrecovered);
    }
}
