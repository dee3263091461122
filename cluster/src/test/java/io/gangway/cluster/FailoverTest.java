package io.gangway.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.common.recoveryPropertyManager;
import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.WriteAccess;
import io.gangway.io.ChildJvm;
import io.gangway.io.Threads;
import io.gangway.jta.JtaResource;
import io.gangway.jta.Narayana;
import io.gangway.twophase.ResourceManager;
import io.gangway.twophase.spi.ForwardingResource;
import jakarta.transaction.TransactionManager;
import java.nio.file.Path;
import java.util.List;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Narayana keeps static state, so no other test of this module may start it. */
class FailoverTest {
    private static final String RESOURCE = "ledger";

    @TempDir
    Path home;

    @Test
    void aBranchWhoseNodeDiesBetweenThePhasesIsCommittedThroughAnother() throws Exception {
        try (Nodes nodes = new Nodes(home, 3)) {
            nodes.open(1);
            nodes.open(2);
            try (ChildJvm service = new ChildJvm(
                    List.of(
                            "-XX:+UseSerialGC",
                            "-Djava.util.logging.config.file=" + System.getProperty("java.util.logging.config.file")),
                    FailoverTest.class,
                    nodes.directory(0),
                    String.join(",", nodes.addresses),
                    home.resolve("narayana"))) {
                assertThat(service.readLine()).isEqualTo("between the phases");
            }
            assertThat(ResourceManager.of(nodes.store(2)).inDoubt()).hasSize(1);
            assertThat(nodes.get(2, "rope")).isNull();

            configure(home.resolve("narayana"));
            JtaResource resource = Narayana.register(nodes.store(1), RESOURCE);
            RecoveryManager.manager().scan();
            RecoveryManager.manager().terminate();
            resource.close();

            assertThat(nodes.get(2, "rope")).isEqualTo(1);
            assertThat(ResourceManager.of(nodes.store(2)).inDoubt()).isEmpty();
        }
    }

    private static void configure(Path log) throws Exception {
        System.setProperty("ObjectStoreEnvironmentBean.objectStoreDir", log.toString());
        System.setProperty("com.arjuna.ats.arjuna.objectstore.objectStoreDir", log.toString());
        arjPropertyManager.getCoreEnvironmentBean().setNodeIdentifier("service");
        arjPropertyManager.getCoreEnvironmentBean().setProcessImplementation(new UuidProcessId());
        arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
        recoveryPropertyManager.getRecoveryEnvironmentBean().setRecoveryListener(false);
        recoveryPropertyManager.getRecoveryEnvironmentBean().setRecoveryBackoffPeriod(1);
        RecoveryManager.manager(RecoveryManager.DIRECT_MANAGEMENT);
    }

    /** The service that is killed, once its manager has logged the decision and has begun phase two elsewhere. */
    public static void main(String[] arguments) throws Exception {
        List<String> members = List.of(arguments[1].split(","));
        Store store = Node.open(
                        Path.of(arguments[0]),
                        ClusterOptions.builder(members.get(0), members)
                                .timeout(Nodes.PATIENCE)
                                .build())
                .store();
        Table<String, Long> table = Nodes.tableOf(store);
        configure(Path.of(arguments[2]));
        TransactionManager manager = com.arjuna.ats.jta.TransactionManager.transactionManager();
        WriteAccess access = Narayana.register(store, RESOURCE).access(manager);
        manager.begin();
        manager.getTransaction()
                .enlistResource(new Stalling(
                        ResourceManager.of(Store.openTemporary()).connect().xaResource()));
        access.put(table, "rope", 1L);
        manager.commit();
    }

    /** The other resource, which is asked first. */
    private static final class Stalling extends ForwardingResource {
        Stalling(XAResource real) {
            super(real);
        }

        @Override
        public int prepare(Xid xid) {
            return XA_OK;
        }

        @Override
        public void commit(Xid xid, boolean onePhase) {
            System.out.println("between the phases");
            Threads.park(Nodes.PATIENCE.toNanos());
        }
    }
}
