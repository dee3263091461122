package io.gangway.cli.measure;

import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import io.gangway.Store;
import io.gangway.StoreMXBean;
import io.gangway.engine.admin.Admin;
import java.io.Closeable;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import javax.management.JMX;
import javax.management.MBeanServerConnection;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.jspecify.annotations.Nullable;

/** The MBeans of this JVM, or of another on this machine. */
public final class Jvm implements Closeable {
    private final MBeanServerConnection server;
    private final Closeable connection;

    private Jvm(MBeanServerConnection server, Closeable connection) {
        this.server = server;
        this.connection = connection;
    }

    public static Jvm own() {
        return new Jvm(ManagementFactory.getPlatformMBeanServer(), () -> {});
    }

    /** Starts the other JVM's local management agent, which then stays on. */
    @SuppressWarnings("BanJNDI") // the address comes from a JVM of the same user, and holds the stub itself
    public static Jvm attach(long pid) throws IOException {
        if (pid == ProcessHandle.current().pid()) {
            return own();
        }
        if (ModuleLayer.boot().findModule("jdk.attach").isEmpty()) {
            throw new IllegalStateException("Reaching a running JVM needs a JDK, and this Java lacks jdk.attach");
        }
        JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(Agent.start(Long.toString(pid))));
        return new Jvm(connector.getMBeanServerConnection(), connector);
    }

    /** Uses the attach API. It is a class of its own so that the other commands load on a Java without that. */
    private static final class Agent {
        static String start(String pid) throws IOException {
            // Attaching sends SIGQUIT, which would kill a process that is no JVM.
            if (VirtualMachine.list().stream().noneMatch(jvm -> jvm.id().equals(pid))) {
                throw new IllegalArgumentException(
                        "Process " + pid + " is not a running JVM of this user; jps lists them");
            }
            try {
                VirtualMachine jvm = VirtualMachine.attach(pid);
                try {
                    return jvm.startLocalManagementAgent();
                } finally {
                    jvm.detach();
                }
            } catch (AttachNotSupportedException e) {
                throw new IOException("JVM " + pid + " refuses to be attached to: " + e.getMessage(), e);
            }
        }
    }

    /** Returns the figures of a store that this JVM has open. */
    public static StoreMXBean beanOf(Store store) throws IOException {
        return own().find("Store", StoreMXBean.class, Admin.of(store).info().directory())
                .get(0);
    }

    /** Returns Gangway's beans of a type, for one store or for all. */
    public <T> List<T> find(String type, Class<T> view, @Nullable Path store) throws IOException {
        List<T> beans = new ArrayList<>();
        try {
            for (ObjectName name :
                    new TreeSet<>(server.queryNames(new ObjectName("io.gangway:type=" + type + ",*"), null))) {
                if (store == null || isSame(store, Path.of(ObjectName.unquote(name.getKeyProperty("store"))))) {
                    beans.add(JMX.newMXBeanProxy(server, name, view));
                }
            }
        } catch (MalformedObjectNameException e) {
            throw new IllegalArgumentException(e);
        }
        return beans;
    }

    private static boolean isSame(Path one, Path other) throws IOException {
        return one.equals(other) || (Files.exists(one) && Files.exists(other) && Files.isSameFile(one, other));
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (IOException e) {
            System.getLogger(Jvm.class.getName()).log(System.Logger.Level.DEBUG, "The other JVM has gone", e);
        }
    }
}
