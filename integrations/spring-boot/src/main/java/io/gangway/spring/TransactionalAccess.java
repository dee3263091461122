package io.gangway.spring;

import io.gangway.ReadAccess;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.WriteAccess;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The {@link WriteAccess} bean: sends each call to the thread's local transaction, or else to JTA. Thread-safe. */
final class TransactionalAccess implements MethodInterceptor {
    private final Store store;
    private final @Nullable WriteAccess jta;

    private TransactionalAccess(Store store, @Nullable WriteAccess jta) {
        this.store = store;
        this.jta = jta;
    }

    static WriteAccess create(Store store, @Nullable WriteAccess jta) {
        ProxyFactory factory = new ProxyFactory(WriteAccess.class, new TransactionalAccess(store, jta));
        return (WriteAccess) factory.getProxy(WriteAccess.class.getClassLoader());
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        Class<?> declarer = call.getMethod().getDeclaringClass();
        LocalTransactionManager.Bound local = LocalTransactionManager.current(store);
        Object target = declarer == Object.class ? this : target(local, declarer == WriteAccess.class);
        try {
            return AopUtils.invokeJoinpointUsingReflection(target, call.getMethod(), call.getArguments());
        } catch (StoreException e) {
            throw local == null ? Conflicts.translate(e) : local.translate(e);
        }
    }

    private ReadAccess target(LocalTransactionManager.@Nullable Bound local, boolean write) {
        if (local != null) {
            WriteAccess transaction = local.access(write);
            return transaction == null ? store : transaction;
        } else if (jta != null) {
            return jta;
        } else if (!write) {
            return store;
        }
        throw new IllegalStateException(
                TransactionSynchronizationManager.isActualTransactionActive()
                        ? "This transaction's manager does not cover the store. Use @Transactional(\""
                                + GangwayAutoConfiguration.LOCAL_MANAGER
                                + "\") for the store alone, or a JTA manager to commit it with the database"
                        : "A write or getForUpdate needs a transaction, and this thread has none. Call it from a"
                                + " @Transactional method, or write through the Store");
    }
}
