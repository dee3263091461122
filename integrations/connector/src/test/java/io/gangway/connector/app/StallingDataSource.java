package io.gangway.connector.app;

import java.io.PrintWriter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.logging.Logger;
import javax.sql.XAConnection;
import javax.sql.XADataSource;
import javax.transaction.xa.XAResource;
import org.apache.derby.jdbc.EmbeddedXADataSource;

/** Derby, which on request stops for good as phase two reaches it, so that the server can be killed there. */
public class StallingDataSource implements XADataSource {
    /** The system property that asks for it. */
    public static final String STALL = "bank.stall";

    /** What it prints when it has stopped. */
    public static final String STALLED = "Stalled between the phases";

    private final EmbeddedXADataSource database = new EmbeddedXADataSource();

    public void setDatabaseName(String name) {
        database.setDatabaseName(name);
        database.setCreateDatabase("create");
    }

    @Override
    public XAConnection getXAConnection() throws SQLException {
        return watch(XAConnection.class, database.getXAConnection());
    }

    @Override
    public XAConnection getXAConnection(String user, String password) throws SQLException {
        return getXAConnection();
    }

    @Override
    public PrintWriter getLogWriter() {
        return null;
    }

    @Override
    public void setLogWriter(PrintWriter writer) {}

    @Override
    public int getLoginTimeout() {
        return 0;
    }

    @Override
    public void setLoginTimeout(int seconds) {}

    @Override
    public Logger getParentLogger() {
        return Logger.getGlobal();
    }

    private static <T> T watch(Class<T> type, T derby) {
        ClassLoader loader = StallingDataSource.class.getClassLoader();
        return type.cast(Proxy.newProxyInstance(loader, new Class<?>[] {type}, (proxy, method, arguments) -> {
            if (method.getName().equals("equals")) {
                return proxy == arguments[0];
            } else if (method.getName().equals("commit") && Boolean.getBoolean(STALL)) {
                System.out.println(STALLED);
                Thread.sleep(Long.MAX_VALUE);
            }
            try {
                Object result = method.invoke(derby, arguments);
                return result instanceof XAResource resource ? watch(XAResource.class, resource) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }));
    }
}
