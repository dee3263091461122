package io.gangway.twophase;

import io.gangway.StoreException;
import io.gangway.engine.spi.Beans;
import io.gangway.io.metrics.Meters;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A resource manager's MXBean and meters. Thread-safe, but registered and unregistered by one thread at a time. */
final class Monitoring implements ResourceManagerMXBean {
    private final Manager manager;
    private final Branches branches;
    private final List<Runnable> removals = new ArrayList<>();

    Monitoring(Manager manager, Branches branches) {
        this.manager = manager;
        this.branches = branches;
    }

    void register() {
        Path directory = branches.store().directory();
        MeterRegistry registry = branches.store().meterRegistry();
        if (registry != null) {
            Meters meters = new Meters(registry, directory);
            removals.add(meters::close);
            meters.gauge(
                    "gangway.xa.unrecovered",
                    "Branches in doubt that no manager has asked about",
                    null,
                    branches::unrecovered);
            meters.gauge("gangway.xa.heuristic", "Forced branches that are not yet forgotten", null, branches::forced);
        }
        removals.add(Beans.register(this, "ResourceManager", directory));
    }

    void unregister() {
        removals.forEach(Runnable::run);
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
