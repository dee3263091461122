package io.gangway.manual;

import static org.assertj.core.api.Assertions.assertThat;

import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.common.recoveryPropertyManager;
import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import io.gangway.Codecs;
import io.gangway.Table;
import io.gangway.WriteAccess;
import io.gangway.jta.JtaResource;
import io.gangway.jta.Narayana;
import jakarta.transaction.TransactionManager;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NarayanaTest extends OpenStore {
    @Test
    void aWriteCommitsWithTheManagersTransaction(@TempDir Path log) throws Exception {
        TransactionManager manager = start(log);
        Table<String, Long> stock = store.table("stock", Codecs.STRING, Codecs.LONG);
        // snippet begins
        JtaResource resource = Narayana.register(store, "stock");     // or Atomikos.register
        WriteAccess access = resource.access(manager);                // for all threads to share

        manager.begin();
        access.put(stock, "rope", 1L);                                // enlists the store
        manager.commit();
        // snippet ends
        RecoveryManager.manager().terminate();
        resource.close();
        assertThat(store.get(stock, "rope")).isEqualTo(1);
    }

    /** Starts Narayana with no listener, and no scans in the background. */
    private static TransactionManager start(Path log) throws Exception {
        System.setProperty("ObjectStoreEnvironmentBean.objectStoreDir", log.toString());
        System.setProperty("com.arjuna.ats.arjuna.objectstore.objectStoreDir", log.toString());
        arjPropertyManager.getCoreEnvironmentBean().setNodeIdentifier("manual");
        arjPropertyManager.getCoreEnvironmentBean().setProcessImplementation(new UuidProcessId());
        arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
        recoveryPropertyManager.getRecoveryEnvironmentBean().setRecoveryListener(false);
        RecoveryManager.manager(RecoveryManager.DIRECT_MANAGEMENT);
        return com.arjuna.ats.jta.TransactionManager.transactionManager();
    }
}
