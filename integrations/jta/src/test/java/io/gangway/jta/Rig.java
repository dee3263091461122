package io.gangway.jta;

import static javax.transaction.xa.XAResource.TMSTARTRSCAN;

import io.gangway.Codecs;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.WriteAccess;
import io.gangway.twophase.ResourceManager;
import jakarta.transaction.TransactionManager;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
import org.apache.derby.jdbc.EmbeddedXADataSource;

/** A store and a Derby database under one transaction manager, each with a set of keys. */
final class Rig {
    final Store store;
    final Table<String, Long> table;
    final TransactionManager manager;
    final JtaResource resource;
    final WriteAccess access;

    /** Hears "before prepare", "after commit" and so on, about the database. */
    volatile Consumer<String> onDatabaseCall = event -> {};

    private final EmbeddedXADataSource database = new EmbeddedXADataSource();

    Rig(Product product, Path directory, boolean recover) throws Exception {
        System.setProperty(
                "derby.stream.error.file", directory.resolve("derby.log").toString());
        database.setDatabaseName(directory.resolve("derby").toString());
        if (!Files.exists(directory.resolve("derby"))) {
            database.setCreateDatabase("create");
            try (Connection connection = database.getConnection()) {
                connection.createStatement().execute("create table names (name varchar(80))");
            }
        }
        store = Store.open(directory.resolve("store"));
        table = store.table("names", Codecs.STRING, Codecs.LONG);
        XAResource recovery = observed(database.getXAConnection().getXAResource());
        Product.Started started = product.start(directory.resolve("log"), store, recovery, recover);
        manager = started.manager();
        resource = started.resource();
        access = resource.access(manager);
    }

    /** Inserts a key into the database, in the current transaction. */
    void insert(String key) throws Exception {
        XAConnection connection = database.getXAConnection();
        PreparedStatement insert = connection.getConnection().prepareStatement("insert into names values (?)");
        manager.getTransaction().enlistResource(observed(connection.getXAResource()));
        insert.setString(1, key);
        insert.execute();
    }

    void insertIntoBoth(String key) throws Exception {
        access.put(table, key, 1L);
        insert(key);
    }

    List<String> databaseKeys() throws SQLException {
        List<String> keys = new ArrayList<>();
        try (Connection connection = database.getConnection();
                ResultSet rows = connection.createStatement().executeQuery("select name from names order by name")) {
            while (rows.next()) {
                keys.add(rows.getString(1));
            }
        }
        return keys;
    }

    List<String> storeKeys() {
        return store.scan(table, Range.all()).stream().map(Map.Entry::getKey).toList();
    }

    int inDoubt() throws Exception {
        XAConnection connection = database.getXAConnection();
        int inDatabase = connection.getXAResource().recover(TMSTARTRSCAN).length;
        connection.close();
        return inDatabase + ResourceManager.of(store).inDoubt().size();
    }

    private XAResource observed(XAResource derby) {
        return new Observed(derby, event -> onDatabaseCall.accept(event));
    }
}
