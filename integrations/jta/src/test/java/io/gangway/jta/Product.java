package io.gangway.jta;

import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.common.recoveryPropertyManager;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import com.atomikos.datasource.xa.XATransactionalResource;
import com.atomikos.icatch.config.Configuration;
import com.atomikos.icatch.jta.UserTransactionManager;
import io.gangway.Store;
import jakarta.transaction.TransactionManager;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.transaction.xa.XAResource;

/** A real transaction manager, with no listener. Each keeps static state, so it starts once in a JVM. */
enum Product {
    NARAYANA {
        @Override
        Started start(Path log, Store store, XAResource database, boolean recover) throws Exception {
            arjPropertyManager.getCoreEnvironmentBean().setNodeIdentifier("test");
            arjPropertyManager.getCoreEnvironmentBean().setProcessImplementation(new UuidProcessId());
            arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
            arjPropertyManager.getObjectStoreEnvironmentBean().setObjectStoreDir(log.toString());
            for (String name : List.of("communicationStore", "stateStore")) {
                BeanPopulator.getNamedInstance(ObjectStoreEnvironmentBean.class, name)
                        .setObjectStoreDir(log.toString());
            }
            jtaPropertyManager.getJTAEnvironmentBean().setXaRecoveryNodes(List.of("test"));
            jtaPropertyManager.getJTAEnvironmentBean().setOrphanSafetyInterval(1);
            recoveryPropertyManager
                    .getRecoveryEnvironmentBean()
                    .setPeriodicRecoveryInitilizationOffset(recover ? 0 : 3600);
            recoveryPropertyManager.getRecoveryEnvironmentBean().setPeriodicRecoveryPeriod(1);
            recoveryPropertyManager.getRecoveryEnvironmentBean().setRecoveryBackoffPeriod(1);

            JtaResource resource = Narayana.register(store, "gangway");
            XARecoveryModule.getRegisteredXARecoveryModule()
                    .addXAResourceRecoveryHelper(new XAResourceRecoveryHelper() {
                        @Override
                        public boolean initialise(String parameter) {
                            return true;
                        }

                        @Override
                        public XAResource[] getXAResources() {
                            return new XAResource[] {database};
                        }
                    });
            return new Started(com.arjuna.ats.jta.TransactionManager.transactionManager(), resource);
        }

        @Override
        boolean remembersTransactions(Path log) {
            try (Stream<Path> files = Files.walk(log)) {
                return files.anyMatch(file -> file.getParent().endsWith("AtomicAction"));
            } catch (IOException | UncheckedIOException deletedMeanwhile) {
                return true;
            }
        }
    },

    ATOMIKOS {
        @Override
        Started start(Path log, Store store, XAResource database, boolean recover) throws Exception {
            System.setProperty("com.atomikos.icatch.registered", "true");
            System.setProperty("com.atomikos.icatch.tm_unique_name", "test");
            System.setProperty("com.atomikos.icatch.log_base_dir", log.toString());
            System.setProperty("com.atomikos.icatch.throw_on_heuristic", "true");
            System.setProperty("com.atomikos.icatch.recovery_delay", recover ? "300" : "3600000");
            // It rolls back a branch that it has no decision for once it has seen it for this long.
            System.setProperty("com.atomikos.icatch.max_timeout", recover ? "15000" : "300000");

            JtaResource resource = Atomikos.register(store, "gangway");
            Configuration.addResource(new XATransactionalResource("derby") {
                @Override
                protected XAResource refreshXAConnection() {
                    return database;
                }
            });
            UserTransactionManager manager = new UserTransactionManager();
            manager.init();
            return new Started(manager, resource);
        }

        @Override
        boolean remembersTransactions(Path log) throws Exception {
            return !Configuration.getRecoveryLog()
                    .getPendingTransactionRecords()
                    .isEmpty();
        }
    };

    record Started(TransactionManager manager, JtaResource resource) {}

    /** Registers the store and the database, and starts the manager, with fast recovery scans or with none. */
    abstract Started start(Path log, Store store, XAResource database, boolean recover) throws Exception;

    abstract boolean remembersTransactions(Path log) throws Exception;
}
