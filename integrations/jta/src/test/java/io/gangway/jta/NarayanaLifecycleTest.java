package io.gangway.jta;

import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.common.recoveryPropertyManager;
import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.atomikos.datasource.xa.XID;
import io.gangway.Store;
import io.gangway.twophase.ResourceManager;
import io.gangway.twophase.XaConnection;
import java.nio.file.Path;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Narayana with its default periods, in a JVM of its own, on a store that has a branch in doubt. */
class NarayanaLifecycleTest {
    @ParameterizedTest
    @ValueSource(strings = {"manager first", "resource first"})
    void recoveryStartsAtOnceAndAStopBetweenTwoPassesEnds(String order, @TempDir Path directory) throws Exception {
        RecoveryTest.runJvm(directory, 0, NarayanaLifecycleTest.class, order);
    }

    /** The other JVM, which must end by itself. */
    public static void main(String[] arguments) throws Exception {
        arjPropertyManager.getCoreEnvironmentBean().setProcessImplementation(new UuidProcessId());
        arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
        // The manager is now between the passes of a scan that lacks the store, and stays there.
        recoveryPropertyManager.getRecoveryEnvironmentBean().setRecoveryBackoffPeriod(3600);
        RecoveryManager manager = RecoveryManager.manager();
        leaveInDoubt();
        try (Store store = Store.open(Path.of("store"))) {
            try (JtaResource resource = Narayana.register(store, "store")) {
                while (ResourceManager.of(store).unrecovered() > 0) {
                    Thread.sleep(10);
                }
                XARecoveryModule.getRegisteredXARecoveryModule().periodicWorkFirstPass();
                if (arguments[0].equals("resource first")) {
                    resource.close();
                }
                manager.terminate();
            }
        }
        while (Thread.getAllStackTraces().keySet().stream()
                .anyMatch(thread -> thread.getName().startsWith("gangway-"))) {
            Thread.sleep(10);
        }
    }

    private static void leaveInDoubt() throws XAException {
        try (Store store = Store.open(Path.of("store"))) {
            Xid xid = new XID("global", "branch", "store");
            XaConnection connection = ResourceManager.of(store).connect();
            connection.xaResource().start(xid, XAResource.TMNOFLAGS);
            connection.put(store.table("t"), new byte[1], new byte[1]);
            connection.xaResource().end(xid, XAResource.TMSUCCESS);
            connection.xaResource().prepare(xid);
        }
    }
}
