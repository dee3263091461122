package io.gangway.spring;

import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.AbstractTransactionManagementConfiguration;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Turns {@code @Transactional} on where Spring Boot does not. Version 4 does so only with a module that comes with its
 * starters for databases, and that this starter cannot bring, since it would break version 3.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnMissingClass({Boot3.TRANSACTIONS, Boot4.TRANSACTIONS})
class PlainTransactions {
    @Bean
    @ConditionalOnMissingBean(TransactionOperations.class)
    TransactionTemplate transactionTemplate(PlatformTransactionManager manager) {
        return new TransactionTemplate(manager);
    }

    /** Spring Boot's own configuration of AOP chooses the kind of proxy. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnMissingBean(AbstractTransactionManagementConfiguration.class)
    @EnableTransactionManagement
    static class Annotations {}
}
