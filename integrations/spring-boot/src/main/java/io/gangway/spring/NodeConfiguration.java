package io.gangway.spring;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.UnavailableException;
import io.gangway.cluster.ClusterOptions;
import io.gangway.cluster.Node;
import io.gangway.cluster.NodeMXBean;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Objects;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.SslManagerBundle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Makes the store a node of a cluster. It is loaded only if {@code gangway-cluster} is there. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(Node.class)
@ConditionalOnMissingBean(Store.class)
@Conditional(NodeConfiguration.Wanted.class)
class NodeConfiguration {
    /** Holds if the properties give an address, and ask for no temporary store. */
    static final class Wanted implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            Binder binder = Binder.get(context.getEnvironment());
            return !binder.bind("gangway.cluster.address", String.class)
                            .orElse("")
                            .isBlank()
                    && !binder.bind("gangway.temporary", Boolean.class).orElse(false);
        }
    }

    /** The bean is never lazy, since the other nodes need this one for their majority. */
    @Bean
    @Lazy(false)
    Node gangwayNode(
            GangwayProperties properties, ObjectProvider<MeterRegistry> meters, ObjectProvider<SslBundles> bundles) {
        ClusterProperties cluster = properties.getCluster();
        Options store = StoreOpener.optionsOf(properties, meters.getIfUnique());
        Node node = Node.open(StoreOpener.directoryOf(properties), optionsOf(cluster, store, bundles));
        try {
            Duration patience = cluster.getReadyTimeout();
            if (patience != null && !node.awaitReady(patience)) {
                throw new UnavailableException("The node is not ready after " + patience + ": "
                        + node.status().getTrouble());
            }
            return node;
        } catch (RuntimeException e) {
            node.close();
            throw e;
        }
    }

    private static ClusterOptions optionsOf(
            ClusterProperties cluster, Options store, ObjectProvider<SslBundles> bundles) {
        try {
            ClusterOptions.Builder options = ClusterOptions.builder(
                            Objects.requireNonNull(cluster.getAddress()), cluster.getMembers())
                    .store(store);
            StoreOpener.set("cluster.bind", cluster.getBind(), options::bind);
            StoreOpener.set("cluster.timeout", cluster.getTimeout(), options::timeout);
            StoreOpener.set("cluster.election-timeout", cluster.getElectionTimeout(), options::electionTimeout);
            StoreOpener.set("cluster.seed", StoreOpener.path("cluster.seed", cluster.getSeed()), options::seed);
            StoreOpener.set("cluster.ssl-bundle", cluster.getSslBundle(), name -> {
                SslManagerBundle managers = bundles.getObject().getBundle(name).getManagers();
                options.tls(managers.getKeyManagers()[0], managers.getTrustManagers()[0]);
            });
            return (cluster.isPlaintext() ? options.plaintext() : options).build();
        } catch (IllegalArgumentException e) {
            throw StoreOpener.invalid("cluster.members", cluster.getMembers(), e.getMessage());
        }
    }

    @Bean
    Store gangwayNodeStore(Node node) {
        return node.store();
    }

    @Bean
    StoreHealth.Cluster gangwayNodeHealth(Node node) {
        return details -> {
            NodeMXBean status = node.status();
            details.put("role", status.getRole());
            details.put("leader", Objects.requireNonNullElse(status.getLeader(), "none"));
            details.put("lag", status.getLag());
            details.put("members", status.getMembers());
            details.put("reachableMembers", status.getReachableMembers());
            String trouble = status.getTrouble();
            if (trouble != null) {
                details.put("trouble", trouble);
            }
            return !status.isReady()
                    ? StoreHealth.OUT_OF_SERVICE
                    : trouble == null ? StoreHealth.UP : StoreHealth.DEGRADED;
        };
    }
}
