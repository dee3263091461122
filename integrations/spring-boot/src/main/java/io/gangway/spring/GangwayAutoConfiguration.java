package io.gangway.spring;

import io.gangway.Store;
import io.gangway.WriteAccess;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.aop.Advisor;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionManager;

/**
 * Defines a {@link Store}, a {@link WriteAccess} that follows {@code @Transactional}, a transaction manager for the
 * store alone, and a health indicator.
 *
 * <p>It comes after the configurations that define transaction managers, which would otherwise back off. Spring
 * Boot 4 has moved them, so both versions' are named.
 */
@AutoConfiguration(
        beforeName = {Boot3.TRANSACTIONS, Boot4.TRANSACTIONS},
        afterName = {
            "org.springframework.boot.autoconfigure.transaction.jta.JtaAutoConfiguration",
            "org.springframework.boot.autoconfigure.jdbc.DataSourceTransactionManagerAutoConfiguration",
            "org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration",
            "org.springframework.boot.autoconfigure.data.neo4j.Neo4jDataAutoConfiguration",
            "org.springframework.boot.autoconfigure.r2dbc.R2dbcTransactionManagerAutoConfiguration",
            "org.springframework.boot.transaction.jta.autoconfigure.JtaAutoConfiguration",
            "org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration",
            "org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration",
            "org.springframework.boot.data.neo4j.autoconfigure.DataNeo4jAutoConfiguration",
            "org.springframework.boot.r2dbc.autoconfigure.R2dbcTransactionManagerAutoConfiguration",
            "dev.snowdrop.boot.narayana.autoconfigure.NarayanaAutoConfiguration"
        })
@EnableConfigurationProperties(GangwayProperties.class)
@Import({
    Boot3.Actuator.class,
    Boot3.Customizing.class,
    Boot4.Actuator.class,
    Boot4.Customizing.class,
    NodeConfiguration.class,
    PlainTransactions.class
})
public final class GangwayAutoConfiguration {
    static final String LOCAL_MANAGER = "gangwayTransactionManager";

    GangwayAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    Store gangwayStore(GangwayProperties properties, ObjectProvider<MeterRegistry> meters) {
        return StoreOpener.open(properties, meters.getIfUnique());
    }

    @Bean(JtaLink.BEAN)
    JtaLink gangwayJtaLink(Store store, GangwayProperties properties, ListableBeanFactory beans) {
        return new JtaLink(store, properties, beans);
    }

    @Bean
    static BeanFactoryPostProcessor gangwayBeforeTransactionManagers() {
        BootVersion.check(SpringBootVersion.getVersion());
        return JtaLink::precedeManagers;
    }

    /** The bean is never lazy, so that recovery does not wait for the first request. */
    @Bean
    @Lazy(false)
    WriteAccess gangwayAccess(Store store, JtaLink link) {
        return TransactionalAccess.create(store, link.access());
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor gangwayConflictAdvisor() {
        return Conflicts.atJtaCommit();
    }

    @Bean(LOCAL_MANAGER)
    @ConditionalOnMissingBean(TransactionManager.class)
    PlatformTransactionManager onlyManager(
            Store store, ObjectProvider<LocalTransactionManager.Customizer> customizers) {
        return localManager(store, customizers);
    }

    /** If the application has a transaction manager of its own, this one is found only by its name. */
    @Bean(name = LOCAL_MANAGER, defaultCandidate = false)
    @ConditionalOnMissingBean(name = LOCAL_MANAGER)
    PlatformTransactionManager secondManager(
            Store store, ObjectProvider<LocalTransactionManager.Customizer> customizers) {
        return localManager(store, customizers);
    }

    private static PlatformTransactionManager localManager(
            Store store, ObjectProvider<LocalTransactionManager.Customizer> customizers) {
        PlatformTransactionManager manager = new LocalTransactionManager(store);
        customizers.forEach(customizer -> customizer.customize(manager));
        return manager;
    }
}
