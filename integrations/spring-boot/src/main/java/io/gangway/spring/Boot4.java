package io.gangway.spring;

import io.gangway.Store;
import javax.transaction.xa.XAException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.AbstractHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.transaction.autoconfigure.TransactionManagerCustomizers;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The beans that need classes of Spring Boot 4. Each is loaded only if its classes are present. */
final class Boot4 {
    static final String TRANSACTIONS =
            "org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration";

    private Boot4() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnEnabledHealthIndicator.class)
    static class Actuator {
        @Bean("gangwayHealthIndicator")
        @ConditionalOnMissingBean(name = "gangwayHealthIndicator")
        @ConditionalOnEnabledHealthIndicator("gangway")
        HealthIndicator boot4Health(
                Store store, GangwayProperties properties, ObjectProvider<StoreHealth.Cluster> cluster) {
            return new AbstractHealthIndicator(StoreHealth.FAILURE) {
                @Override
                protected void doHealthCheck(Health.Builder health) throws XAException {
                    StoreHealth.Report report = new StoreHealth(store, properties, cluster.getIfAvailable()).check();
                    health.status(report.status()).withDetails(report.details());
                }
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = TRANSACTIONS)
    static class Customizing {
        @Bean
        LocalTransactionManager.Customizer gangwayBoot4Customizer(
                ObjectProvider<TransactionManagerCustomizers> customizers) {
            return manager -> customizers.ifAvailable(all -> all.customize(manager));
        }
    }
}
