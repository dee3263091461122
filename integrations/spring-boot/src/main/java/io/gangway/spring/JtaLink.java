package io.gangway.spring;

import io.gangway.Store;
import io.gangway.WriteAccess;
import io.gangway.jta.Atomikos;
import io.gangway.jta.JtaResource;
import io.gangway.jta.Narayana;
import io.gangway.spring.GangwayProperties.Transactions;
import jakarta.transaction.TransactionManager;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Keeps the store registered for recovery while a JTA manager runs. Used by the thread that starts or stops the
 * application.
 *
 * <p>Every transaction manager is made to depend on this bean, which depends on the store. So Atomikos never scans
 * without the store, which would lose its decisions, and the store closes after the managers. Narayana is told later,
 * once it is configured: it keeps a decision until the resource is there.
 */
final class JtaLink implements AutoCloseable {
    static final String BEAN = "gangwayJtaLink";

    private static final List<String> MANAGER_TYPES = List.of(
            "org.springframework.transaction.TransactionManager",
            "jakarta.transaction.TransactionManager",
            "jakarta.transaction.UserTransaction",
            "com.atomikos.icatch.config.UserTransactionService",
            "com.arjuna.ats.jbossatx.jta.RecoveryManagerService");

    private final Store store;
    private final GangwayProperties properties;
    private final ListableBeanFactory beans;
    private final boolean ownResource;
    private @Nullable JtaResource registration;

    JtaLink(Store store, GangwayProperties properties, ListableBeanFactory beans) {
        this.store = store;
        this.properties = properties;
        this.beans = beans;
        this.ownResource = beans.getBeanNamesForType(JtaResource.class, true, false).length > 0;
        if (properties.getTransactions() != Transactions.LOCAL
                && !ownResource
                && ClassUtils.isPresent(
                        "com.atomikos.icatch.jta.UserTransactionManager", JtaLink.class.getClassLoader())) {
            registration = register(Atomikos::register);
        }
    }

    static void precedeManagers(ConfigurableListableBeanFactory beans) {
        ClassLoader loader = beans.getBeanClassLoader();
        for (String type : MANAGER_TYPES) {
            if (ClassUtils.isPresent(type, loader)) {
                for (String name : beans.getBeanNamesForType(ClassUtils.resolveClassName(type, loader), true, false)) {
                    if (beans.containsBeanDefinition(name)) {
                        BeanDefinition manager = beans.getBeanDefinition(name);
                        manager.setDependsOn(StringUtils.addStringToArray(manager.getDependsOn(), BEAN));
                    }
                }
            }
        }
        beans.clearMetadataCache();
    }

    /** Returns access through the application's JTA manager, or null if transactions are local. */
    @Nullable
    WriteAccess access() {
        Transactions wanted = properties.getTransactions();
        TransactionManager manager = wanted == Transactions.LOCAL ? null : jtaManager();
        if (manager == null) {
            if (wanted == Transactions.JTA) {
                throw StoreOpener.invalid("transactions", "jta", "The application has no JtaTransactionManager bean.");
            }
            close();
            return null;
        }
        return (ownResource ? beans.getBean(JtaResource.class) : registeredWith(manager)).access(manager);
    }

    private @Nullable TransactionManager jtaManager() {
        for (PlatformTransactionManager candidate :
                beans.getBeansOfType(PlatformTransactionManager.class).values()) {
            if (candidate instanceof JtaTransactionManager jta) {
                return Objects.requireNonNull(
                        jta.getTransactionManager(),
                        "The JtaTransactionManager needs its transactionManager property to enlist the store");
            }
        }
        return null;
    }

    private JtaResource registeredWith(TransactionManager manager) {
        String product = manager.getClass().getName();
        if (product.startsWith("com.atomikos.") && registration != null) {
            return registration;
        }
        close();
        if (!product.startsWith("com.arjuna.")) {
            throw new IllegalStateException("Gangway cannot register the store for recovery with " + product
                    + ". Do that yourself and define a JtaResource bean, or set gangway.transactions=local");
        }
        registration = register(Narayana::register);
        return registration;
    }

    private JtaResource register(BiFunction<Store, String, JtaResource> product) {
        try {
            // A manager is shared by the JVM, and so by the test contexts that Spring keeps open side by side.
            String name = properties.getResourceName();
            return product.apply(store, properties.isTemporary() ? "gangway-" + UUID.randomUUID() : name);
        } catch (IllegalArgumentException e) {
            throw StoreOpener.invalid("resource-name", properties.getResourceName(), e.getMessage());
        }
    }

    @Override
    public void close() {
        if (registration != null) {
            registration.close();
            registration = null;
        }
    }
}
