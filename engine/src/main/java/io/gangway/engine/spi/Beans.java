package io.gangway.engine.spi;

import io.gangway.io.Text;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import javax.management.JMException;
import javax.management.ObjectName;

/** Shows the parts of a store in the platform's MBean server. The data matters more, so a refusal is only logged. */
public final class Beans {
    private static final Logger LOG = System.getLogger(Beans.class.getName());

    private Beans() {}

    /** Registers a bean as {@code io.gangway:type=TYPE,store="DIRECTORY"}, and returns what removes it. */
    public static Runnable register(Object bean, String type, Path store) {
        try {
            ObjectName name =
                    new ObjectName("io.gangway:type=" + type + ",store=" + ObjectName.quote(store.toString()));
            ManagementFactory.getPlatformMBeanServer().registerMBean(bean, name);
            return () -> unregister(name);
        } catch (JMException | SecurityException e) {
            LOG.log(Level.WARNING, "{0} has no {1} MXBean: {2}", Text.quote(store), type, Text.quote(e));
            return () -> {};
        }
    }

    private static void unregister(ObjectName name) {
        try {
            ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
        } catch (JMException e) {
            LOG.log(Level.DEBUG, "Somebody else has removed an MXBean", e);
        }
    }
}
