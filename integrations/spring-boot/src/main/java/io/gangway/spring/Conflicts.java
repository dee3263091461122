package io.gangway.spring;

import io.gangway.ConflictException;
import io.gangway.SnapshotExpiredException;
import io.gangway.StoreException;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.core.Ordered;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.BeanFactoryTransactionAttributeSourceAdvisor;

/** Turns the failures that are worth another try into Spring's {@link ConcurrencyFailureException}. */
final class Conflicts {
    /** Bounds the search, since causes can form a cycle. */
    private static final int MAX_DEPTH = 8;

    private Conflicts() {}

    static RuntimeException translate(StoreException failure) {
        return isConflict(failure) ? new ConcurrencyFailureException(failure.getMessage(), failure) : failure;
    }

    private static boolean isConflict(Throwable failure) {
        return failure instanceof ConflictException || failure instanceof SnapshotExpiredException;
    }

    /**
     * Returns advice that goes just outside {@code @Transactional}. Under JTA most conflicts come at prepare, and
     * reach Spring as a rollback with the conflict buried in it.
     */
    static Advisor atJtaCommit() {
        BeanFactoryTransactionAttributeSourceAdvisor advisor = new BeanFactoryTransactionAttributeSourceAdvisor();
        advisor.setTransactionAttributeSource(new AnnotationTransactionAttributeSource(false));
        advisor.setAdvice((MethodInterceptor) Conflicts::proceed);
        advisor.setOrder(Ordered.LOWEST_PRECEDENCE - 1);
        return advisor;
    }

    private static @Nullable Object proceed(MethodInvocation invocation) throws Throwable {
        try {
            return invocation.proceed();
        } catch (UnexpectedRollbackException e) {
            Throwable conflict = find(e, MAX_DEPTH);
            throw conflict == null ? e : new ConcurrencyFailureException(conflict.getMessage(), e);
        }
    }

    /** Narayana attaches a resource's refusal as suppressed, and Atomikos as a cause. */
    private static @Nullable Throwable find(@Nullable Throwable failure, int depth) {
        if (failure == null || depth == 0) {
            return null;
        }
        Throwable found = isConflict(failure) ? failure : find(failure.getCause(), depth - 1);
        for (Throwable suppressed : failure.getSuppressed()) {
            found = found == null ? find(suppressed, depth - 1) : found;
        }
        return found;
    }
}
