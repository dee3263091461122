package io.gangway.connector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gangway.Codecs;
import io.gangway.ConflictException;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.StoreLockedException;
import io.gangway.Table;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.ManagedConnection;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The contracts that a server relies on, with the test in the server's place. {@link ServersIT} has real ones. */
class AdapterTest {
    @TempDir
    Path directory;

    private final GangwayAdapter adapter = new GangwayAdapter();

    @BeforeEach
    void start() throws ResourceException {
        adapter.start(null);
    }

    @AfterEach
    void stop() {
        adapter.stop();
    }

    private ManagedStoreFactory definition() throws ResourceException {
        ManagedStoreFactory definition = new ManagedStoreFactory();
        definition.setDirectory(directory.toString());
        definition.setResourceAdapter(adapter);
        return definition;
    }

    private static Store deploy(ManagedStoreFactory definition) throws ResourceException {
        return ((StoreConnectionFactory) definition.createConnectionFactory((factory, request) -> null)).store();
    }

    private Table<String, Long> table() throws ResourceException {
        return deploy(definition()).table("accounts", Codecs.STRING, Codecs.LONG);
    }

    @Test
    void factoriesOfOneDirectoryShareAStoreThatOnlyStopFrees() throws ResourceException {
        ManagedStoreFactory roundabout = definition();
        roundabout.setDirectory(directory + "/./");
        assertThat(deploy(roundabout)).isSameAs(deploy(definition()));
        definition().createManagedConnection(null, null).destroy();
        assertThatThrownBy(() -> Store.open(directory)).isInstanceOf(StoreLockedException.class);

        adapter.stop();

        assertThatThrownBy(() -> definition().createManagedConnection(null, null))
                .hasMessageContaining("not running");
        Store.open(directory).close();
    }

    @Test
    void aWrongPropertyOrALockedDirectoryFailsTheDeploymentByName() throws ResourceException {
        Map<String, Consumer<ManagedStoreFactory>> mistakes = Map.of(
                "directory", definition -> definition.setDirectory("relative"),
                "cacheBytes", definition -> definition.setCacheBytes(-1L),
                "syncMethod", definition -> definition.setSyncMethod("never"));
        for (String name : mistakes.keySet()) {
            ManagedStoreFactory definition = definition();
            mistakes.get(name).accept(definition);
            assertThatThrownBy(() -> deploy(definition)).hasMessageContaining("Property " + name);
        }
        try (Store holder = Store.open(directory)) {
            assertThatThrownBy(() -> deploy(definition())).hasMessageContaining(directory.toString());
            assertThat(holder.tableNames()).isEmpty();
        }
    }

    @Test
    void factoriesMadeBeforeStartOpenAtStartAndOneFailureFreesTheRest() throws ResourceException {
        adapter.stop();
        ManagedStoreFactory wrong = definition();
        wrong.setDirectory("relative");
        definition().createConnectionFactory((factory, request) -> null);
        wrong.createConnectionFactory((factory, request) -> null);
        assertThat(directory).isEmptyDirectory();

        assertThatThrownBy(() -> adapter.start(null)).hasMessageContaining("Property directory");

        assertThat(directory).isNotEmptyDirectory();
        Store.open(directory).close();
    }

    @Test
    void factoriesOfOneDirectoryMustAgree() throws ResourceException {
        deploy(definition());
        ManagedStoreFactory other = definition();
        other.setLockTimeoutMillis(1L);

        assertThatThrownBy(() -> deploy(other)).hasMessageContaining("same properties");
    }

    @Test
    void aLocalTransactionCommitsRollsBackAndReportsAConflict() throws ResourceException {
        Table<String, Long> table = table();
        Store store = deploy(definition());
        ManagedConnection managed = definition().createManagedConnection(null, null);
        StoreConnection connection = (StoreConnection) managed.getConnection(null, null);
        LocalTransaction local = managed.getLocalTransaction();
        assertThatIllegalStateException().isThrownBy(() -> connection.put(table, "outside", 1L));

        local.begin();
        connection.put(table, "committed", 1L);
        local.commit();
        local.begin();
        connection.put(table, "rolled back", 1L);
        local.rollback();
        local.begin();
        connection.put(table, "lost", connection.get(table, "committed"));
        store.put(table, "committed", 2L);

        assertThatThrownBy(local::commit).hasCauseInstanceOf(ConflictException.class);
        assertThat(store.scan(table, Range.all()).stream()).containsExactly(Map.entry("committed", 2L));
    }

    @Test
    void aConnectionTakesJobsAndSetsDeadlines() throws ResourceException {
        Table<String, Long> table = table();
        Instant deadline = Instant.parse("2999-01-01T00:00:00Z");
        ManagedConnection managed = definition().createManagedConnection(null, null);
        StoreConnection connection = (StoreConnection) managed.getConnection(null, null);

        managed.getLocalTransaction().begin();
        connection.put(table, "job", 1L, deadline);
        assertThat(connection.firstForUpdate(table, Range.all())).isEqualTo(Map.entry("job", 1L));
        assertThat(connection.count(table, Range.all())).isEqualTo(1);
        managed.getLocalTransaction().commit();

        assertThat(deploy(definition()).expiry(table, "job")).isEqualTo(deadline);
    }

    @Test
    void aHandleFollowsItsAssociationTellsOfItsCloseOnceAndEndsAtCleanup() throws ResourceException {
        Table<String, Long> table = table();
        ManagedConnection first = definition().createManagedConnection(null, null);
        ManagedConnection second = definition().createManagedConnection(null, null);
        List<Object> closed = new ArrayList<>();
        second.addConnectionEventListener((ConnectionEventListener) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ConnectionEventListener.class},
                (proxy, method, arguments) -> closed.add(((ConnectionEvent) arguments[0]).getConnectionHandle())));
        StoreConnection moved = (StoreConnection) first.getConnection(null, null);
        StoreConnection left = (StoreConnection) first.getConnection(null, null);
        second.getLocalTransaction().begin();

        second.associateConnection(moved);
        first.cleanup();

        assertThatIllegalStateException()
                .isThrownBy(() -> left.get(table, "key"))
                .withMessageContaining("closed");
        assertThat(moved.get(table, "key")).isNull();
        moved.close();
        moved.close();
        assertThat(closed).containsExactly(moved);
    }

    @Test
    void aFactoryMatchesOnlyConnectionsOfItsStore(@TempDir Path elsewhere) throws ResourceException {
        ManagedStoreFactory other = definition();
        other.setDirectory(elsewhere.toString());
        ManagedConnection connection = definition().createManagedConnection(null, null);

        assertThat(definition().matchManagedConnections(Set.of(connection), null, null))
                .isSameAs(connection);
        assertThat(other.matchManagedConnections(Set.of(connection), null, null))
                .isNull();
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "A directory with open files cannot be moved there")
    @Timeout(60)
    void aFailedStoreIsReportedAndReopenedButNeverCreatedAnew(@TempDir Path elsewhere) throws Exception {
        deploy(definition()).put(table(), "kept", 1L);
        ManagedConnection managed = definition().createManagedConnection(null, null);
        List<String> events = new ArrayList<>();
        managed.addConnectionEventListener((ConnectionEventListener) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ConnectionEventListener.class},
                (proxy, method, arguments) -> events.add(method.getName())));
        Path away = Files.move(directory, elsewhere.resolve("away"));
        while (catchThrowable(() -> managed.getXAResource().recover(XAResource.TMNOFLAGS)) == null) {
            Thread.sleep(10);
        }

        assertThatThrownBy(() -> managed.getConnection(null, null)).hasMessageContaining("has failed");
        assertThat(events).containsExactly("connectionErrorOccurred");
        assertThat(definition().getInvalidConnections(Set.of(managed))).hasSize(1);
        assertThatThrownBy(() -> definition().createManagedConnection(null, null))
                .hasMessageContaining("holds no store");

        Files.move(away, directory);
        while (catchThrowable(this::table) != null) {
            Thread.sleep(50);
        }
        assertThat(deploy(definition()).get(table(), "kept")).isEqualTo(1L);
        assertThat(definition().matchManagedConnections(Set.of(managed), null, null))
                .isNull();
    }
}
