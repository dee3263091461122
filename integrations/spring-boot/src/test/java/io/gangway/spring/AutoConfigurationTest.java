package io.gangway.spring;

import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Store;
import io.gangway.jta.JtaResource;
import io.gangway.twophase.ResourceManager;
import io.gangway.twophase.XaConnection;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import jakarta.transaction.TransactionManager;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.UrlResource;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionTimedOutException;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class AutoConfigurationTest {
    @TempDir
    Path directory;

    private static void assertFailsNaming(ApplicationContextRunner application, String name) {
        application.run(context -> assertThat(context).getFailure().hasStackTraceContaining(name));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cahce-bytes=1MB",
                "cache-bytes=lots",
                "cache-bytes=-1",
                "max-log-bytes=1",
                "checkpoint-interval=0",
                "checkpoint-pacing=fast",
                "sync-method=never",
                "resource-name=",
                "transactions=jta",
                "directory=",
                "directory=classpath:db",
                "directory=${undefined}/db",
                "archive=${undefined}"
            })
    void aWrongPropertyOrAMissingManagerStopsStartUpByName(String property) {
        String name = "gangway." + property.substring(0, property.indexOf('='));
        assertFailsNaming(Applications.in(directory).withPropertyValues("gangway." + property), name);
        Store.open(directory).close();
    }

    @Test
    void aMissingOrLockedDirectoryStopsStartUpByName() {
        assertFailsNaming(Applications.withoutProperties(), "gangway.directory");
        try (Store holder = Store.open(directory)) {
            assertFailsNaming(Applications.in(directory), directory.toString());
            assertThat(holder.tableNames()).isEmpty();
        }
    }

    static class OwnResource {
        @Bean
        JtaResource resource(Store store) {
            return JtaResource.unregistered(store);
        }
    }

    @Test
    void aJtaManagerThatNothingRecoversStopsStartUp() {
        TransactionManager unknown = (TransactionManager) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {TransactionManager.class},
                (proxy, method, arguments) -> "");
        ApplicationContextRunner application = Applications.in(directory)
                .withBean(JtaTransactionManager.class, () -> new JtaTransactionManager(unknown));

        assertFailsNaming(application, "JtaResource bean");
        application
                .withUserConfiguration(OwnResource.class)
                .run(context -> assertThat(context).hasNotFailed());
        application
                .withPropertyValues("gangway.transactions=local")
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void propertiesReachTheStoreAndHaveMetadata() throws IOException {
        Applications.in(directory)
                .withPropertyValues("gangway.max-transaction-bytes=1MB", "gangway.checkpoint-pacing=50ms")
                .run(context -> {
                    Store store = context.getBean(Store.class);
                    assertThatIllegalArgumentException()
                            .isThrownBy(() -> store.put(store.table("t"), new byte[0], new byte[2 << 20]));
                });
        assertThat(metadata()).contains("gangway.directory", "Size of the page cache");
    }

    @Test
    void theApplicationsOwnManagerStaysTheDefault() {
        System.setProperty("derby.stream.error.file", "target/derby.log");
        Applications.in(directory)
                .withConfiguration(Applications.present(
                        "org.springframework.boot.autoconfigure.jdbc.DataSourceTransactionManagerAutoConfiguration",
                        "org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration"))
                .withBean(DataSource.class, () -> new DriverManagerDataSource("jdbc:derby:memory:own;create=true"))
                .withBean(Ledger.class)
                .run(context -> {
                    Ledger ledger = context.getBean(Ledger.class);
                    assertThat(context.getBean(TransactionTemplate.class).getTransactionManager())
                            .isInstanceOf(DataSourceTransactionManager.class);

                    assertThatIllegalStateException()
                            .isThrownBy(() -> ledger.required(() -> ledger.put("not atomic")))
                            .withMessageContaining("gangwayTransactionManager");
                    ledger.storeAlone(() -> ledger.put("own"));

                    assertThat(ledger.committed()).containsExactly("own");
                });
    }

    @Test
    void aLocalTransactionHonoursReadOnlyItsTimeoutAndItsIsolation() {
        Applications.in(directory).withBean(Ledger.class).run(context -> {
            Ledger ledger = context.getBean(Ledger.class);
            TransactionTemplate template = context.getBean(TransactionTemplate.class);
            assertThatIllegalStateException().isThrownBy(() -> ledger.readOnly(() -> ledger.put("refused")));

            template.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
            template.executeWithoutResult(status -> ledger.loseARace("skewed"));
            template.setTimeout(0);
            assertThatThrownBy(() -> template.executeWithoutResult(status -> {}))
                    .isInstanceOf(TransactionTimedOutException.class);

            assertThat(ledger.committed()).containsExactly("skewed");
        });
    }

    /** A manager that, like Atomikos, still finishes branches as it stops. */
    static class LastUser implements org.springframework.transaction.TransactionManager, AutoCloseable {
        Runnable onClose;

        @Override
        public void close() {
            onClose.run();
        }
    }

    @Test
    void theStoreClosesAfterTheManager() {
        Applications.in(directory).withBean(LastUser.class).run(context -> {
            Store store = context.getBean(Store.class);
            context.getBean(LastUser.class).onClose = () -> store.table("made while stopping");
        });

        try (Store store = Store.open(directory)) {
            assertThat(store.tableNames()).containsExactly("made while stopping");
        }
    }

    @Test
    void healthAndMetersShowBranchesThatNothingRecovers() throws XAException {
        Xid xid = new com.atomikos.datasource.xa.XID("global", "branch", "gangway");
        try (Store store = Store.open(directory)) {
            XaConnection connection = ResourceManager.of(store).connect();
            connection.xaResource().start(xid, TMNOFLAGS);
            connection.put(store.table("t"), new byte[1], new byte[1]);
            connection.xaResource().end(xid, TMSUCCESS);
            connection.xaResource().prepare(xid);
        }
        Applications.in(directory).withBean(SimpleMeterRegistry.class).run(context -> {
            Store store = context.getBean(Store.class);
            assertThat(Applications.health(context)).isEqualTo("OUT_OF_SERVICE");
            assertThat(context.getBean(MeterRegistry.class)
                            .get("gangway.xa.unrecovered")
                            .gauge()
                            .value())
                    .isEqualTo(1);

            ResourceManager.of(store).connect().xaResource().recover(TMSTARTRSCAN);
            assertThat(Applications.health(context)).isEqualTo("UP");

            store.close();
            assertThat(Applications.health(context)).isEqualTo("DOWN");
        });
    }

    @Test
    void theActuatorIsOptional() {
        Applications.in(directory)
                .withClassLoader(
                        new FilteredClassLoader("org.springframework.boot.actuate", "org.springframework.boot.health"))
                .run(context ->
                        assertThat(context).hasSingleBean(Store.class).doesNotHaveBean("gangwayHealthIndicator"));
    }

    private static String metadata() throws IOException {
        StringBuilder all = new StringBuilder();
        for (URL file : Collections.list(
                Store.class.getClassLoader().getResources("META-INF/spring-configuration-metadata.json"))) {
            all.append(new UrlResource(file).getContentAsString(StandardCharsets.UTF_8));
        }
        return all.toString();
    }

    @Test
    void theDirectoryIsAFilePathEvenIfTheClassPathHasSuchAFolder() {
        Path store = directory.resolve("store");
        Path relative = Path.of("").toAbsolutePath().relativize(store);
        for (Object value : List.of(relative, store + " ", store.toUri())) {
            Applications.withoutProperties()
                    .withPropertyValues("gangway.directory=" + value, "gangway.archive=" + directory.resolve("archive"))
                    .run(context -> context.getBean(Store.class).table("t"));
            assertThat(store.resolve("root")).exists();
        }
        assertFailsNaming(
                Applications.withoutProperties()
                        .withPropertyValues("gangway.directory=META-INF", "gangway.create-if-missing=false"),
                Path.of("META-INF").toAbsolutePath() + "\" holds no store");
    }

    @Test
    void eachTemporaryContextHasAStoreOfItsOwn() {
        ApplicationContextRunner application = Applications.in(directory).withPropertyValues("gangway.temporary=true");

        application.run(first -> {
            first.getBean(Store.class).table("of the first");
            application.run(second ->
                    assertThat(second.getBean(Store.class).tableNames()).isEmpty());
        });

        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void transactionalWorksWithoutSpringBootsModuleForTransactions() {
        Applications.alone()
                .withPropertyValues("gangway.temporary=true")
                .withClassLoader(new FilteredClassLoader(
                        "org.springframework.boot.autoconfigure.transaction", "org.springframework.boot.transaction"))
                .withBean(Ledger.class)
                .run(context -> {
                    Ledger ledger = context.getBean(Ledger.class);
                    ledger.required(() -> ledger.put("method"));
                    context.getBean(TransactionTemplate.class).executeWithoutResult(status -> ledger.put("template"));
                    assertThat(ledger.committed()).containsExactly("method", "template");
                });
    }

    @Test
    void springsOwnDefaultTimeoutReachesTheManager() {
        Applications.in(directory)
                .withPropertyValues("spring.transaction.default-timeout=7s")
                .run(context -> assertThat(
                                context.getBean(LocalTransactionManager.class).getDefaultTimeout())
                        .isEqualTo(7));
    }

    @Test
    void anOlderSpringBootIsNamed() {
        assertThatIllegalStateException()
                .isThrownBy(() -> BootVersion.check("3.3.13"))
                .withMessageContaining("3.5 or later, and this application has 3.3.13");
        assertThatNoException()
                .isThrownBy(() -> List.of("3.4.1", "3.10.0", "4.2.0-M1").forEach(BootVersion::check));
    }

    @Test
    void readCommittedQueuesOnALockAndThenSeesTheNewestState() {
        Applications.withoutProperties()
                .withPropertyValues("gangway.temporary=true")
                .withBean(Ledger.class)
                .run(context -> {
                    Ledger ledger = context.getBean(Ledger.class);
                    ExecutorService threads = Executors.newFixedThreadPool(8);
                    try {
                        for (Future<Object> done : threads.invokeAll(Collections.nCopies(
                                800, Executors.callable(() -> ledger.readCommitted(ledger::count))))) {
                            done.get();
                        }
                    } finally {
                        threads.shutdown();
                    }
                    assertThat(List.of(ledger.get("hot"), ledger.get("guarded")))
                            .containsOnly(800L);
                });
    }
}
