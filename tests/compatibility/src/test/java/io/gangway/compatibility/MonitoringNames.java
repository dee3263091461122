package io.gangway.compatibility;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.cluster.Node;
import io.gangway.twophase.ResourceManager;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import javax.management.JMException;
import javax.management.ObjectName;

/** Today's meters and MXBeans, as a running store and a running node register them. */
final class MonitoringNames {
    private MonitoringNames() {}

    static Set<String> collect(Path home) throws IOException, JMException {
        Set<String> names = new TreeSet<>();
        MeterRegistry ofStore = new SimpleMeterRegistry();
        MeterRegistry ofNode = new SimpleMeterRegistry();
        try (Store store = Store.open(
                        home.resolve("metered"),
                        Options.builder().meterRegistry(ofStore).build());
                Node node = LoneNode.open(
                        home.resolve("metered node"),
                        Options.builder().meterRegistry(ofNode).build())) {
            ResourceManager.of(store);
            ResourceManager.of(node.store());
            ofStore.forEachMeter(meter -> add(meter.getId(), names));
            // A node must not stand in for a plain store that has lost a meter.
            ofNode.getMeters().stream()
                    .map(Meter::getId)
                    .filter(id -> id.getName().startsWith("gangway.cluster."))
                    .forEach(id -> add(id, names));
            // The attributes and operations are methods of public interfaces, which japicmp sees.
            for (ObjectName bean :
                    ManagementFactory.getPlatformMBeanServer().queryNames(new ObjectName("io.gangway:*"), null)) {
                names.add("mxbean " + bean.getDomain() + ":type=" + bean.getKeyProperty("type") + " "
                        + new TreeSet<>(bean.getKeyPropertyList().keySet()));
            }
        }
        return names;
    }

    private static void add(Meter.Id meter, Set<String> names) {
        names.add("meter " + meter.getName() + " "
                + meter.getTags().stream().map(Tag::getKey).toList());
        meter.getTags().stream()
                .filter(tag -> !tag.getKey().equals("store"))
                .forEach(tag -> names.add("tag " + meter.getName() + " " + tag.getKey() + "=" + tag.getValue()));
    }
}
