package io.gangway.connector.app;

import io.gangway.Codecs;
import io.gangway.Range;
import io.gangway.Table;
import io.gangway.connector.StoreConnection;
import io.gangway.connector.StoreConnectionFactory;
import io.gangway.twophase.ResourceManager;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.RollbackException;
import jakarta.transaction.UserTransaction;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.naming.InitialContext;
import javax.sql.DataSource;

/** The application that the servers run: it keeps the same keys in a store and in Derby. */
@WebServlet("/*")
public class BankServlet extends HttpServlet {
    private static final long serialVersionUID = 1;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws ServletException {
        try {
            response.getWriter().print(run(request.getPathInfo().substring(1)));
        } catch (Exception e) {
            throw new ServletException(e);
        }
    }

    private String run(String action) throws Exception {
        StoreConnectionFactory gangway = InitialContext.doLookup("eis/gangway");
        DataSource derby = InitialContext.doLookup("jdbc/derby");
        UserTransaction transaction = InitialContext.doLookup("java:comp/UserTransaction");
        Table<String, Long> table = gangway.store().table("names", Codecs.STRING, Codecs.LONG);
        switch (action) {
            case "ready":
                return "ready";
            case "create":
                execute(derby, "create table names (name varchar(80))");
                return "created";
            case "keys":
                return gangway.store().scan(table, Range.all()).stream()
                                .map(Map.Entry::getKey)
                                .toList() + " " + keys(derby);
            case "local":
                return commitLocally(transaction, InitialContext.doLookup("eis/local"));
            case "in-doubt":
                return String.valueOf(
                        ResourceManager.of(gangway.store()).inDoubt().size());
            default:
                System.setProperty(StallingDataSource.STALL, String.valueOf(action.equals("stall")));
        }
        transaction.begin();
        try (Connection connection = derby.getConnection();
                PreparedStatement insert = connection.prepareStatement("insert into names values (?)")) {
            insert.setString(1, action);
            insert.execute();
        }
        try (StoreConnection connection = gangway.getConnection()) {
            connection.put(table, action, connection.getOrDefault(table, "commit", 0L));
        }
        if (action.equals("conflict")) {
            gangway.store().put(table, "commit", 5L);
        } else if (action.equals("rollback")) {
            transaction.setRollbackOnly();
        }
        try {
            transaction.commit();
            return "committed";
        } catch (RollbackException e) {
            return "rolled back";
        }
    }

    private static String commitLocally(UserTransaction transaction, StoreConnectionFactory local) throws Exception {
        Table<String, String> table = local.store().table("local", Codecs.STRING, Codecs.STRING);
        transaction.begin();
        try (StoreConnection connection = local.getConnection()) {
            connection.put(table, "key", "written");
        }
        String before = local.store().get(table, "key");
        transaction.commit();
        return before + ", then " + local.store().get(table, "key");
    }

    private static void execute(DataSource derby, String sql) throws SQLException {
        try (Connection connection = derby.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static List<String> keys(DataSource derby) throws SQLException {
        try (Connection connection = derby.getConnection();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("select name from names order by name")) {
            List<String> keys = new ArrayList<>();
            while (rows.next()) {
                keys.add(rows.getString(1));
            }
            return keys;
        }
    }
}
