package io.gangway.jta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gangway.Range;
import io.gangway.WriteAccess;
import io.gangway.twophase.ResourceManager;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Synchronization;
import jakarta.transaction.Transaction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds under every manager, with Derby as the second resource. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
abstract class TransactionsContract {
    Rig rig;

    abstract Product product();

    @BeforeAll
    void start() throws Exception {
        // The manager and Derby hold their files until the JVM ends.
        rig = new Rig(
                product(), Files.createTempDirectory(Path.of("target"), "rig").toAbsolutePath(), false);
        // Loads the classes, so that the test with a short timeout does not spend it on them.
        allowForASlowMachine();
        rig.manager.begin();
        rig.insertIntoBoth("warm-up");
        rig.manager.rollback();
    }

    @BeforeEach
    void allowForASlowMachine() throws Exception {
        rig.manager.setTransactionTimeout(100);
    }

    @AfterEach
    void nothingIsLeftInDoubt() throws Exception {
        assertThat(rig.inDoubt()).isZero();
    }

    @AfterAll
    void stop() {
        rig.resource.close();
        rig.store.close();
    }

    private void assertInBoth(String key) throws SQLException {
        assertThat(rig.storeKeys()).contains(key);
        assertThat(rig.databaseKeys()).contains(key);
    }

    private void assertInNeither(String key) throws SQLException {
        assertThat(rig.storeKeys()).doesNotContain(key);
        assertThat(rig.databaseKeys()).doesNotContain(key);
    }

    @Test
    void aCommitReachesBothResourcesAndARollbackNeither() throws Exception {
        rig.manager.begin();
        rig.insertIntoBoth("committed");
        assertThat(rig.access.get(rig.table, "committed")).isEqualTo(1L);
        assertThat(rig.storeKeys()).doesNotContain("committed");
        rig.manager.commit();
        rig.manager.begin();
        rig.insertIntoBoth("rolled back");
        rig.manager.rollback();

        assertInBoth("committed");
        assertInNeither("rolled back");
    }

    @Test
    void aJobIsTakenAndLeasedInTwoPhasesAndWakesAWatch() throws Exception {
        Range<String> jobs = Range.prefix("job ");
        rig.store.put(rig.table, "job 1", 1L);
        CompletableFuture<Void> change = rig.store.watch(rig.table, jobs);

        rig.manager.begin();
        String job = rig.access.firstForUpdate(rig.table, jobs).getKey();
        rig.access.put(rig.table, job, 2L, Duration.ofDays(1));
        rig.insert(job);
        assertThat(rig.access.count(rig.table, jobs)).isEqualTo(1);
        rig.manager.commit();

        assertThat(change).succeedsWithin(Duration.ofMinutes(1));
        assertThat(rig.access.expiry(rig.table, job)).isInTheFuture();
        assertInBoth(job);
    }

    @Test
    void outsideATransactionReadsWorkAndWritesAreAClearError() {
        rig.store.put(rig.table, "outside", 1L);

        assertThat(rig.access.get(rig.table, "outside")).isEqualTo(1L);
        assertThatIllegalStateException()
                .isThrownBy(() -> rig.access.delete(rig.table, "outside"))
                .withMessageContaining("needs a transaction");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aConflictAtPrepareOrInOnePhaseRollsEverythingBack(boolean withDatabase) throws Exception {
        rig.manager.begin();
        if (withDatabase) {
            rig.insert("loser");
        }
        rig.access.put(rig.table, "loser", rig.access.getOrDefault(rig.table, "contended", 0L));
        rig.store.put(rig.table, "contended", withDatabase ? 1L : 2L);

        assertThatThrownBy(rig.manager::commit).isInstanceOf(RollbackException.class);

        assertInNeither("loser");
    }

    @Test
    void aTransactionBegunInsideASuspendedOneIsIndependent() throws Exception {
        rig.manager.begin();
        rig.access.put(rig.table, "outer", 1L);
        Transaction outer = rig.manager.suspend();

        rig.manager.begin();
        assertThat(rig.access.get(rig.table, "outer")).isNull();
        rig.insertIntoBoth("inner");
        rig.manager.commit();

        rig.manager.resume(outer);
        assertThat(rig.access.get(rig.table, "outer")).isEqualTo(1L);
        rig.insert("outer");
        rig.manager.rollback();
        assertInBoth("inner");
        assertInNeither("outer");
    }

    @Test
    void twoAccessesInOneTransactionShareABranch() throws Exception {
        rig.manager.begin();
        rig.insertIntoBoth("first access");
        WriteAccess second = rig.resource.access(rig.manager);
        second.put(rig.table, "second access", second.get(rig.table, "first access"));
        rig.manager.commit();

        assertThat(rig.storeKeys()).contains("first access", "second access");
    }

    @Test
    void aTimeoutRollsEverythingBackAndFreesTheLocks() throws Exception {
        rig.manager.setTransactionTimeout(3);
        rig.manager.begin();
        // Narayana's reaper ends the branch. Atomikos leaves that to the store's own timeout.
        rig.insertIntoBoth("late");
        while (catchThrowable(() -> rig.access.getForUpdate(rig.table, "locked")) == null) {
            Thread.sleep(50);
        }

        rig.store.put(rig.table, "locked", 1L);

        assertThatIllegalStateException().isThrownBy(() -> rig.access.put(rig.table, "later", 1L));
        assertThatThrownBy(rig.manager::commit).isInstanceOf(RollbackException.class);
        assertInNeither("late");
    }

    @Test
    void aCommitAfterTheResourceManagerClosedIsReportedAsARollback() throws Exception {
        rig.manager.begin();
        rig.access.put(rig.table, "lost", 1L);
        ResourceManager.of(rig.store).close();

        assertThatThrownBy(rig.manager::commit).isInstanceOf(RollbackException.class);

        rig.manager.begin();
        rig.insertIntoBoth("next");
        rig.manager.commit();
        assertInNeither("lost");
        assertInBoth("next");
    }

    @Test
    void afterItsCommitATransactionsThreadReadsWhatIsCommitted() throws Exception {
        List<Long> seen = new ArrayList<>();
        rig.manager.begin();
        rig.access.put(rig.table, "read afterwards", 1L);
        rig.manager.getTransaction().registerSynchronization(new Synchronization() {
            @Override
            public void beforeCompletion() {}

            @Override
            public void afterCompletion(int status) {
                seen.add(rig.access.get(rig.table, "read afterwards"));
            }
        });

        rig.manager.commit();

        assertThat(seen).containsExactly(1L);
    }
}
