package io.gangway.jta;

import static com.arjuna.ats.arjuna.common.recoveryPropertyManager.getRecoveryEnvironmentBean;

import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import io.gangway.Store;
import io.gangway.UnavailableException;
import io.gangway.twophase.InDoubtBranch;
import io.gangway.twophase.ResourceManager;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A store's place in Narayana's recovery scans, from its registration to its withdrawal. Thread-safe.
 *
 * <p>A scan holds its module's monitor while it talks to every other resource, any of which may hang. So whatever needs
 * that monitor runs on a daemon thread, for which the caller waits only briefly.
 */
final class NarayanaRecovery implements XAResourceRecoveryHelper {
    private static final Logger LOG = System.getLogger(Narayana.class.getName());
    private static final long PATIENCE_SECONDS = 2;

    private final String name;
    private final RecoveryManager manager = RecoveryManager.manager();
    private final List<XARecoveryModule> modules;

    /** Null once it is withdrawn. */
    private volatile @Nullable Store store;

    private @Nullable ResourceManager connectedTo;
    private XAResource[] resources = {};

    private NarayanaRecovery(Store store, String name) {
        this.store = store;
        this.name = name;
        // Narayana remembers the module of the JVM's first manager, and finishes decided transactions through that one.
        this.modules = Stream.concat(
                        manager.getModules().stream(),
                        Stream.ofNullable(XARecoveryModule.getRegisteredXARecoveryModule()))
                .filter(XARecoveryModule.class::isInstance)
                .map(XARecoveryModule.class::cast)
                .distinct()
                .toList();
    }

    static NarayanaRecovery register(Store store, String name) {
        NarayanaRecovery recovery = new NarayanaRecovery(store, name);
        if (recovery.modules.isEmpty()) {
            throw new IllegalStateException("Narayana cannot recover the store: add " + XARecoveryModule.class.getName()
                    + " to RecoveryEnvironmentBean.recoveryModuleClassNames");
        }
        recovery.modules.forEach(module -> module.addXAResourceRecoveryHelper(recovery));
        if (recovery.manager.mode() == RecoveryManager.INDIRECT_MANAGEMENT
                && getRecoveryEnvironmentBean().getPeriodicRecoveryInitilizationOffset() <= 0) {
            recovery.startScanning(ResourceManager.of(store));
        }
        return recovery;
    }

    /** Asks for scans now, since Narayana's first one missed the store, and its next comes after two minutes. */
    private void startScanning(ResourceManager branches) {
        briefly(listed -> {
            List<Xid> inherited = awaitPrepared(branches, listed);
            modules.get(0).periodicWorkFirstPass();
            modules.get(0).periodicWorkSecondPass();
            listed.countDown();
            // A branch without a decision is rolled back only by a scan that comes this long after its first sight.
            long nanos = TimeUnit.MILLISECONDS.toNanos(
                    jtaPropertyManager.getJTAEnvironmentBean().getOrphanSafetyInterval());
            long began = System.nanoTime();
            for (int lateScans = 0;
                    lateScans < 2 && store != null && !Collections.disjoint(inherited, prepared(branches)); ) {
                manager.scan();
                lateScans += System.nanoTime() - began > nanos ? 1 : 0;
            }
        });
    }

    /** A cluster's node may start before it has a majority, and its application need not wait for that. */
    private List<Xid> awaitPrepared(ResourceManager branches, CountDownLatch listed) {
        while (store != null) {
            try {
                return prepared(branches);
            } catch (UnavailableException e) {
                listed.countDown();
            }
        }
        return List.of();
    }

    private static List<Xid> prepared(ResourceManager branches) {
        return branches.inDoubt().stream().map(InDoubtBranch::xid).toList();
    }

    /**
     * Narayana removes a helper only once the scan that has seen its branches has ended, which never happens if the
     * manager has stopped between the two passes. So the second pass is run here, as the module itself does in such a
     * case.
     */
    void withdraw() {
        store = null;
        briefly(done -> {
            for (XARecoveryModule module : modules) {
                synchronized (module) {
                    module.periodicWorkSecondPass();
                    module.removeXAResourceRecoveryHelper(this);
                }
            }
        });
    }

    /** Runs work on its own thread, and returns when it counts down or ends, or else after a while. */
    private void briefly(Consumer<CountDownLatch> work) {
        CountDownLatch latch = new CountDownLatch(1);
        Thread thread = new Thread(
                () -> {
                    try {
                        work.accept(latch);
                    } catch (RuntimeException e) {
                        LOG.log(Level.DEBUG, "Narayana or the store has stopped meanwhile", e);
                    } finally {
                        latch.countDown();
                    }
                },
                "gangway-narayana-recovery");
        thread.setDaemon(true);
        thread.start();
        try {
            if (!latch.await(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
                LOG.log(Level.DEBUG, "Narayana's scan is waiting for another resource");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean initialise(String parameter) {
        return true;
    }

    /** Keeps one resource for as long as it works, since Narayana counts a branch's age for each resource. */
    @Override
    public synchronized XAResource[] getXAResources() {
        Store open = store;
        if (open == null) {
            return new XAResource[0];
        }
        ResourceManager current = ResourceManager.of(open);
        if (current != connectedTo) {
            connectedTo = current;
            resources = new XAResource[] {new NamedResource(current.connect().xaResource(), name)};
        }
        return resources.clone();
    }
}
