package io.gangway.spring;

import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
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
import java.nio.file.Files;
import java.nio.file.Path;
import javax.sql.DataSource;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.actuate.health.Status;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.jdbc.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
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
                "directory="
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
        assertThat(Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json")))
                .contains("gangway.directory", "Size of the page cache");
    }

    @Test
    void theApplicationsOwnManagerStaysTheDefault() {
        System.setProperty("derby.stream.error.file", "target/derby.log");
        Applications.in(directory)
                .withConfiguration(AutoConfigurations.of(DataSourceTransactionManagerAutoConfiguration.class))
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
            HealthIndicator health = context.getBean(HealthIndicator.class);
            Store store = context.getBean(Store.class);
            assertThat(health.health().getStatus()).isEqualTo(Status.OUT_OF_SERVICE);
            assertThat(context.getBean(MeterRegistry.class)
                            .get("gangway.xa.unrecovered")
                            .gauge()
                            .value())
                    .isEqualTo(1);

            ResourceManager.of(store).connect().xaResource().recover(TMSTARTRSCAN);
            assertThat(health.health().getStatus()).isEqualTo(Status.UP);

            store.close();
            assertThat(health.health().getStatus()).isEqualTo(Status.DOWN);
        });
    }

    @Test
    void theActuatorIsOptional() {
        Applications.in(directory)
                .withClassLoader(new FilteredClassLoader("org.springframework.boot.actuate"))
                .run(context ->
                        assertThat(context).hasSingleBean(Store.class).doesNotHaveBean("gangwayHealthIndicator"));
    }
}
