package io.gangway.twophase;

import io.gangway.StoreException;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** A resource manager's MXBean and meters. Thread-safe, but registered and unregistered by one thread at a time. */
final class Monitor implements ResourceManagerMXBean {
    private final Manager manager;
    private final Branches branches;
    private final String directory;
    private final @Nullable MeterRegistry registry;
    private final List<Meter> meters = new ArrayList<>();
    private @Nullable ObjectName registered;

    Monitor(Manager manager, Branches branches) {
        this.manager = manager;
        this.branches = branches;
        this.directory = branches.store().directory().toString();
        this.registry = branches.store().meterRegistry();
    }

    void register() {
        gauge("gangway.xa.unrecovered", "Branches in doubt that no manager has asked about", branches::unrecovered);
        gauge("gangway.xa.heuristic", "Forced branches that are not yet forgotten", branches::forced);
        try {
            ObjectName name = new ObjectName("io.gangway:type=ResourceManager,store=" + ObjectName.quote(directory));
            ManagementFactory.getPlatformMBeanServer().registerMBean(this, name);
            registered = name;
        } catch (JMException e) {
            manager.warn("its resource manager works, but is not visible through JMX: "
                    + e.getClass().getName());
        }
    }

    private void gauge(String name, String description, Supplier<Number> value) {
        if (registry != null) {
            meters.add(Gauge.builder(name, value)
                    .description(description)
                    .tag("store", directory)
                    .register(registry));
        }
    }

    void unregister() {
        try {
            if (registered != null) {
                ManagementFactory.getPlatformMBeanServer().unregisterMBean(registered);
            }
        } catch (JMException e) {
            // Someone else has unregistered it.
        }
        if (registry != null) {
            meters.forEach(registry::remove);
        }
    }

    @Override
    public List<BranchInfo> getInDoubt() {
        return manager.inDoubt().stream().<BranchInfo>map(Info::new).toList();
    }

    @Override
    public int getUnrecovered() {
        return manager.unrecovered();
    }

    @Override
    public void forceCommit(String xid, String reason) {
        forClient(() -> manager.forceCommit(BranchId.parse(xid), reason));
    }

    @Override
    public void forceRollback(String xid, String reason) {
        forClient(() -> manager.forceRollback(BranchId.parse(xid), reason));
    }

    @Override
    public void forget(String xid) {
        forClient(() -> manager.forget(BranchId.parse(xid)));
    }

    /** Leaves the cause out, since a remote client could not deserialize it. */
    private static void forClient(Runnable operation) {
        try {
            operation.run();
        } catch (StoreException e) {
            throw new IllegalStateException(e.getMessage());
        }
    }

    private record Info(InDoubtBranch branch) implements BranchInfo {
        @Override
        public String getXid() {
            return branch.xid().toString();
        }

        @Override
        public String getPreparedAt() {
            return branch.preparedAt().toString();
        }

        @Override
        public String getState() {
            return branch.state().name();
        }

        @Override
        public @Nullable String getReason() {
            return branch.reason();
        }
    }
}
