package io.gangway.jta;

import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.internal.jta.resources.arjunacore.XAResourceRecord;
import com.arjuna.ats.internal.jta.resources.arjunacore.XAResourceRecordWrappingPlugin;
import com.arjuna.ats.jta.common.JTAEnvironmentBean;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import io.gangway.Store;
import io.gangway.twophase.ResourceManager;
import javax.transaction.xa.XAResource;
import org.jboss.tm.XAResourceWrapper;
import org.jspecify.annotations.Nullable;

/** Registers a store with Narayana, which must be on the class path. */
public final class Narayana {
    private static final int MAX_NAME_BYTES = 255;

    private Narayana() {}

    /**
     * Registers a store for recovery after a crash, and starts Narayana's recovery manager if it is not running.
     *
     * <p>Call this once Narayana is configured, and before its first transaction.
     *
     * @param name unique among the manager's resources, the same at every start, and at most 255 bytes
     * @throws IllegalArgumentException if the name is blank or too long
     * @throws IllegalStateException if Narayana is configured without XA recovery, or the store is closed
     */
    public static JtaResource register(Store store, String name) {
        JtaResource.checkRegistration(store, name, MAX_NAME_BYTES);
        JTAEnvironmentBean settings = jtaPropertyManager.getJTAEnvironmentBean();
        if (settings.getXAResourceRecordWrappingPlugin() == null) {
            settings.setXAResourceRecordWrappingPlugin(new NameRecorder());
        }
        XARecoveryModule recovery = XARecoveryModule.getRegisteredXARecoveryModule();
        if (recovery == null) {
            throw new IllegalStateException("Narayana cannot recover the store: add " + XARecoveryModule.class.getName()
                    + " to RecoveryEnvironmentBean.recoveryModuleClassNames");
        }
        Helper helper = new Helper(store, name);
        recovery.addXAResourceRecoveryHelper(helper);
        return new JtaResource(
                store,
                resource -> new NamedResource(resource, name),
                () -> recovery.removeXAResourceRecoveryHelper(helper));
    }

    /** Narayana ages a branch by scans of one and the same resource, so this keeps it while it works. */
    private static final class Helper implements XAResourceRecoveryHelper {
        private final Store store;
        private final String name;
        private @Nullable ResourceManager manager;
        private XAResource[] resources = {};

        Helper(Store store, String name) {
            this.store = store;
            this.name = name;
        }

        @Override
        public boolean initialise(String parameter) {
            return true;
        }

        @Override
        public synchronized XAResource[] getXAResources() {
            ResourceManager current = ResourceManager.of(store);
            if (current != manager) {
                manager = current;
                resources =
                        new XAResource[] {new NamedResource(current.connect().xaResource(), name)};
            }
            return resources.clone();
        }
    }

    /**
     * Has Narayana log each resource's name, as it does inside WildFly. Without the name it cannot tell a branch that
     * committed just before a crash from one whose resource is away, and keeps the transaction for ever.
     */
    private static final class NameRecorder implements XAResourceRecordWrappingPlugin {
        @Override
        public void transcribeWrapperData(XAResourceRecord record) {
            if (record.value() instanceof XAResourceWrapper named) {
                record.setJndiName(named.getJndiName());
            }
        }

        /** Zero is what Narayana puts in an Xid when it has no plugin. */
        @Override
        public Integer getEISName(XAResource resource) {
            return 0;
        }

        @Override
        public String getEISName(Integer key) {
            return "unknown";
        }
    }
}
