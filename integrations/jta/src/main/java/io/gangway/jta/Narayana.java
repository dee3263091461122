package io.gangway.jta;

import com.arjuna.ats.internal.jta.resources.arjunacore.XAResourceRecord;
import com.arjuna.ats.internal.jta.resources.arjunacore.XAResourceRecordWrappingPlugin;
import com.arjuna.ats.jta.common.JTAEnvironmentBean;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import io.gangway.Store;
import javax.transaction.xa.XAResource;
import org.jboss.tm.XAResourceWrapper;

/** Registers a store with Narayana, which must be on the class path. */
public final class Narayana {
    private static final int MAX_NAME_BYTES = 255;

    private Narayana() {}

    /**
     * Registers a store for recovery after a crash, and starts Narayana's recovery manager if it is not running.
     * Recovery of the store's branches starts at once, in the background, unless Narayana is set to delay its scans, or
     * to make none by itself.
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
        NarayanaRecovery recovery = NarayanaRecovery.register(store, name);
        return new JtaResource(store, resource -> new NamedResource(resource, name), () -> 0, recovery::withdraw);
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
