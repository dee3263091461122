package io.gangway.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import com.atomikos.icatch.jta.UserTransactionManager;
import io.gangway.Codecs;
import io.gangway.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionTimedOutException;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** {@code @Transactional} means the same under each manager. */
@ParameterizedClass
@ValueSource(strings = {"local", "narayana", "atomikos"})
class TransactionsTest {
    private final String manager;

    @TempDir
    Path directory;

    TransactionsTest(String manager) {
        this.manager = manager;
    }

    @Configuration(proxyBeanMethods = false)
    static class WithNarayana {
        /** Declared by its interface, so that only the bean itself shows that it is JTA. */
        @Bean
        PlatformTransactionManager transactionManager() {
            System.setProperty("com.arjuna.ats.arjuna.objectstore.objectStoreDir", "target/narayana");
            arjPropertyManager.getCoreEnvironmentBean().setProcessImplementation(new UuidProcessId());
            arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
            return new JtaTransactionManager(com.arjuna.ats.jta.TransactionManager.transactionManager());
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class WithAtomikos {
        @Bean
        UserTransactionManager atomikos() throws Exception {
            System.setProperty("com.atomikos.icatch.registered", "true");
            System.setProperty("com.atomikos.icatch.tm_unique_name", "test");
            System.setProperty("com.atomikos.icatch.log_base_dir", "target/atomikos");
            System.setProperty("com.atomikos.icatch.default_jta_timeout", "100000");
            assertThat(com.atomikos.icatch.config.Configuration.getResource("gangway"))
                    .isNotNull();
            UserTransactionManager atomikos = new UserTransactionManager();
            atomikos.setForceShutdown(true);
            atomikos.init();
            return atomikos;
        }

        @Bean
        JtaTransactionManager transactionManager(UserTransactionManager atomikos) {
            return new JtaTransactionManager(atomikos, atomikos);
        }
    }

    private void run(Consumer<Ledger> test) {
        application()
                .withPropertyValues("gangway.lock-timeout=10ms")
                .run(context -> test.accept(context.getBean(Ledger.class)));
    }

    private ApplicationContextRunner application() {
        ApplicationContextRunner application = Applications.in(directory).withBean(Ledger.class);
        if (!manager.equals("local")) {
            application = application.withUserConfiguration(
                    manager.equals("narayana") ? WithNarayana.class : WithAtomikos.class);
        }
        return application;
    }

    @Test
    void anInnerTransactionCommitsThoughTheOuterRollsBack() {
        run(ledger -> {
            Runnable outer = () -> {
                ledger.put("outer");
                ledger.requiresNew(() -> {
                    assertThat(ledger.get("outer")).isNull();
                    ledger.put("inner");
                });
                ledger.required(() -> assertThat(ledger.get("outer")).isEqualTo(1L));
                throw new ArithmeticException();
            };

            assertThatThrownBy(() -> ledger.required(outer)).isInstanceOf(ArithmeticException.class);

            assertThat(ledger.committed()).containsExactly("inner");
        });
    }

    @Test
    void lifetimesQueuesAndCountsFollowTheTransaction() {
        run(ledger -> {
            ledger.required(() -> {
                ledger.put("job");
                ledger.lease();
            });

            assertThat(ledger.expiry("job")).isInTheFuture();
        });
    }

    @Test
    void aNestedTransactionOfTheStoreAloneRollsBackByItself() {
        run(ledger -> {
            ledger.storeAlone(() -> {
                ledger.nested(() -> ledger.put("kept"));
                catchThrowable(() -> ledger.nested(() -> {
                    ledger.put("lost");
                    ledger.storeAlone(() -> ledger.put(null));
                }));
                ledger.put("outer");
            });

            assertThat(ledger.committed()).containsExactly("kept", "outer");
        });
    }

    @Test
    void aConflictInANestedTransactionReachesTheCaller() {
        run(ledger -> assertThatThrownBy(() -> ledger.storeAlone(() -> ledger.nested(() -> {
                    ledger.loseARace("lost");
                    ledger.lock("contended");
                })))
                .isInstanceOf(ConcurrencyFailureException.class));
    }

    @Test
    void aFailureInAJoinedMethodRollsBackEvenIfItIsCaught() {
        run(ledger -> {
            Runnable outer = () -> {
                ledger.put("outer");
                catchThrowable(() -> ledger.required(() -> ledger.put(null)));
            };

            assertThatThrownBy(() -> ledger.required(outer)).isInstanceOf(UnexpectedRollbackException.class);

            assertThat(ledger.committed()).isEmpty();
        });
    }

    @Test
    void aConflictAtCommitOrAtALockIsAConcurrencyFailure() {
        run(ledger -> {
            assertThatThrownBy(() -> ledger.required(() -> ledger.loseARace("lost")))
                    .isInstanceOf(ConcurrencyFailureException.class);
            assertThatThrownBy(() -> ledger.required(() -> {
                        ledger.lock("key");
                        ledger.requiresNew(() -> ledger.lock("key"));
                    }))
                    .isInstanceOf(ConcurrencyFailureException.class);

            assertThat(ledger.committed()).isEmpty();
        });
    }

    @Test
    void outsideATransactionReadsWorkAndWritesAreAClearError() {
        run(ledger -> {
            ledger.storeAlone(() -> ledger.put("key"));

            assertThat(ledger.get("key")).isEqualTo(1L);
            assertThatIllegalStateException()
                    .isThrownBy(() -> ledger.put("key"))
                    .withMessageContaining("needs a transaction");
        });
    }

    @Test
    void afterTheEndReadsWorkAndAWriteAsksForANewTransaction() {
        application().run(context -> {
            Ledger ledger = context.getBean(Ledger.class);
            List<Object> seen = new ArrayList<>();
            Runnable listener = () -> {
                seen.add(String.valueOf(ledger.get("key")));
                seen.add(catchThrowable(() -> ledger.put("late")).getMessage().contains("REQUIRES_NEW"));
                ledger.requiresNew(() -> ledger.put("new " + seen.size()));
            };
            Runnable work = () -> {
                ledger.put("key");
                context.publishEvent(listener);
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        listener.run();
                    }
                });
            };

            catchThrowable(() -> ledger.required(() -> {
                work.run();
                throw new ArithmeticException();
            }));
            ledger.required(work);

            assertThat(seen).containsExactly("null", true, "1", true, "1", true);
            assertThat(ledger.committed()).containsExactly("key", "new 2", "new 4", "new 6");
        });
    }

    @Test
    @Timeout(60)
    void theTimeoutEndsALockWait() {
        application().withPropertyValues("gangway.lock-timeout=1h").run(context -> {
            Ledger ledger = context.getBean(Ledger.class);
            Store store = context.getBean(Store.class);
            try (io.gangway.Transaction holder = store.begin()) {
                holder.getForUpdate(store.table("ledger", Codecs.STRING, Codecs.LONG), "key");

                assertThatThrownBy(() -> ledger.withinASecond(() -> ledger.lock("key")))
                        .isInstanceOf(
                                manager.equals("local")
                                        ? TransactionTimedOutException.class
                                        : IllegalStateException.class);
            }
        });
    }
}
