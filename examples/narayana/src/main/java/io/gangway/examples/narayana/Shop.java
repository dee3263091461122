package io.gangway.examples.narayana;

import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import io.gangway.Codecs;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.WriteAccess;
import io.gangway.jta.JtaResource;
import io.gangway.jta.Narayana;
import io.gangway.twophase.ResourceManager;
import jakarta.transaction.TransactionManager;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import javax.sql.XAConnection;
import javax.sql.XADataSource;
import javax.transaction.xa.XAResource;
import org.apache.derby.jdbc.EmbeddedXADataSource;

/**
 * Keeps stock in Gangway and orders in Derby, and changes both in one Narayana transaction. Run it with a directory.
 * If it is killed, the next run recovers.
 */
public final class Shop {
    private static final long FIRST_STOCK = 3;

    private final TransactionManager manager = com.arjuna.ats.jta.TransactionManager.transactionManager();
    private final XADataSource database;
    private final Table<String, Long> stock;
    private final WriteAccess access;

    private Shop(XADataSource database, Store store, JtaResource resource) {
        this.database = database;
        this.stock = store.table("stock", Codecs.STRING, Codecs.LONG);
        this.access = resource.access(manager);
    }

    public static void main(String[] arguments) throws Exception {
        Path directory = Path.of(arguments.length > 0 ? arguments[0] : "shop").toAbsolutePath();
        configureNarayana(directory.resolve("narayana"));
        try (Store store = Store.open(directory.resolve("store"));
                JtaResource resource = Narayana.register(store, "stock")) {
            try {
                EmbeddedXADataSource database = openDerby(directory);
                // Finishes what a crash left in doubt now, rather than at the next periodic scan.
                while (!ResourceManager.of(store).inDoubt().isEmpty()) {
                    RecoveryManager.manager().scan();
                }
                Shop shop = new Shop(database, store, resource);
                shop.order("rope", 2);
                shop.order("rope", 2);
                System.out.println("In stock: " + shop.inStock("rope") + ". Ordered: " + ordered(database) + ".");
            } finally {
                RecoveryManager.manager().terminate();
            }
        }
    }

    private void order(String item, long count) throws Exception {
        XAConnection xa = database.getXAConnection();
        try (PreparedStatement insert = xa.getConnection().prepareStatement("insert into orders values (?, ?)")) {
            manager.begin();
            manager.getTransaction().enlistResource(xa.getXAResource());
            insert.setString(1, item);
            insert.setLong(2, count);
            insert.execute();

            long left = inStock(item) - count; // The store enlists itself.
            if (left >= 0) {
                access.put(stock, item, left);
                manager.commit();
            }
            System.out.println((left >= 0 ? "Ordered " : "Cannot order ") + count + " of " + item + ".");
        } finally {
            if (manager.getTransaction() != null) {
                manager.rollback();
            }
            xa.close();
        }
    }

    private long inStock(String item) {
        return access.getOrDefault(stock, item, FIRST_STOCK);
    }

    private static long ordered(DataSource database) throws SQLException {
        try (Connection connection = database.getConnection();
                Statement query = connection.createStatement();
                ResultSet sum = query.executeQuery("select sum(quantity) from orders")) {
            return sum.next() ? sum.getLong(1) : 0;
        }
    }

    /** The node identifier marks this program's branches, so no other manager of these resources may have it. */
    private static void configureNarayana(Path log) {
        System.setProperty("CoreEnvironmentBean.nodeIdentifier", "shop");
        System.setProperty("JTAEnvironmentBean.xaRecoveryNodes", "shop");
        // The first moves the log of decisions, and the second Narayana's other files.
        System.setProperty("ObjectStoreEnvironmentBean.objectStoreDir", log.toString());
        System.setProperty("com.arjuna.ats.arjuna.objectstore.objectStoreDir", log.toString());
        // A scan waits this many seconds, by default 10, between its two passes.
        System.setProperty("RecoveryEnvironmentBean.recoveryBackoffPeriod", "1");
        // One process needs none of Narayana's sockets.
        System.setProperty("CoordinatorEnvironmentBean.transactionStatusManagerEnable", "false");
        System.setProperty(
                "CoreEnvironmentBean.processImplementationClassName",
                "com.arjuna.ats.internal.arjuna.utils.UuidProcessId");
    }

    /** Opens the database, and registers it for recovery too. */
    private static EmbeddedXADataSource openDerby(Path directory) throws SQLException {
        System.setProperty(
                "derby.stream.error.file", directory.resolve("derby.log").toString());
        EmbeddedXADataSource database = new EmbeddedXADataSource();
        database.setDatabaseName(directory.resolve("derby").toString());
        database.setCreateDatabase("create");
        try (Connection connection = database.getConnection();
                ResultSet tables = connection.getMetaData().getTables(null, null, "ORDERS", null);
                Statement create = connection.createStatement()) {
            if (!tables.next()) {
                create.execute("create table orders (item varchar(80), quantity bigint)");
            }
        }
        XAResource forRecovery = database.getXAConnection().getXAResource();
        XARecoveryModule.getRegisteredXARecoveryModule().addXAResourceRecoveryHelper(new XAResourceRecoveryHelper() {
            @Override
            public boolean initialise(String parameter) {
                return true;
            }

            @Override
            public XAResource[] getXAResources() {
                return new XAResource[] {forRecovery};
            }
        });
        return database;
    }
}
