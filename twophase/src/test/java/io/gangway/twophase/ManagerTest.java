package io.gangway.twophase;

import static io.gangway.twophase.Fixture.assertCode;
import static io.gangway.twophase.TestXid.xid;
import static javax.transaction.xa.XAException.XAER_RMFAIL;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.TestStores;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ManagerTest {
    private static final Xid A = xid("a");
    private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();

    private final Logger log = Logger.getLogger(ResourceManager.class.getName());
    private final List<String> warnings = new CopyOnWriteArrayList<>();
    private Fixture f = new Fixture();

    @BeforeEach
    void captureWarnings() {
        log.setFilter(entry -> !warnings.add(entry.getMessage()));
    }

    @AfterEach
    void close() {
        log.setFilter(null);
        f.close();
    }

    private static ObjectName name(Path directory) throws JMException {
        return new ObjectName("io.gangway:type=ResourceManager,store=" + ObjectName.quote(directory.toString()));
    }

    @Test
    void aStoreHasOneManagerAndGetsANewOneAfterClose() throws XAException {
        assertThat(ResourceManager.of(f.store)).isSameAs(f.manager);
        f.prepare(A, "key");
        f.manager.close();
        assertThatIllegalStateException().isThrownBy(f.manager::connect);
        assertCode(XAER_RMFAIL, f::recover);

        ResourceManager next = ResourceManager.of(f.store);
        f.manager.close();
        next.connect().xaResource().commit(A, false);

        assertThat(f.get("key")).isEqualTo(1L);
    }

    @Test
    void aClosedStoreIsUnavailableButNeverPassesALostCommitOffAsUnknown() throws XAException {
        Xid idle = xid("idle");
        f.prepare(A, "key");
        f.write(idle, "other");
        f.close();

        assertCode(XAER_RMFAIL, () -> f.xa.start(xid("new"), TMNOFLAGS));
        assertCode(XAER_RMFAIL, () -> f.xa.end(idle, TMSUCCESS));
        assertCode(XAER_RMFAIL, () -> f.xa.prepare(idle));
        assertCode(XAER_RMFAIL, () -> f.xa.commit(A, false));
        assertCode(XAER_RMFAIL, () -> f.xa.commit(A, true));
        assertCode(XAER_RMFAIL, () -> f.xa.rollback(A));
        assertCode(XAER_RMFAIL, () -> f.xa.forget(A));
        assertCode(XAER_RMFAIL, f::recover);
        assertCode(XA_RBROLLBACK, () -> f.xa.commit(idle, true));
        assertThatIllegalStateException().isThrownBy(() -> ResourceManager.of(f.store));
    }

    @Test
    void aClosedStoreLeavesNoThreadMeterOrBean(@TempDir Path parent) throws JMException {
        Path directory = parent.resolve("a,b=c");
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        try (Store store =
                Store.open(directory, Options.builder().meterRegistry(meters).build())) {
            ResourceManager.of(store).close();
            ResourceManager.of(store);

            assertThat(threads()).containsOnlyOnce("gangway-xa-timeouts");
            assertThat(SERVER.isRegistered(name(directory))).isTrue();
            assertThat(meters.find("gangway.xa.heuristic")
                            .tag("store", directory.toString())
                            .gauges())
                    .hasSize(1);
        }
        assertThat(threads()).doesNotContain("gangway-xa-timeouts");
        assertThat(SERVER.isRegistered(name(directory))).isFalse();
        assertThat(meters.getMeters()).isEmpty();
    }

    private static List<String> threads() {
        return Thread.getAllStackTraces().keySet().stream().map(Thread::getName).toList();
    }

    @Test
    void branchesThatNoManagerAsksAboutAreCountedAndWarnedOfUntilOneDoes() throws XAException {
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        f.prepare(A, "key");
        f = f.reopenOn(f.disk.afterPowerCut(1), Options.builder().meterRegistry(meters));
        f.manager.inDoubt();
        f.pass(Duration.ofSeconds(9));
        assertThat(meters.get("gangway.xa.unrecovered").gauge().value()).isEqualTo(1);
        assertThat(warnings).isEmpty();

        f.pass(Duration.ofSeconds(1));
        f.pass(Duration.ofSeconds(1));
        assertThat(warnings).singleElement().asString().contains("recover", f.directory.toString());

        f.recover();
        f.pass(Duration.ofHours(1));
        assertThat(f.manager.unrecovered()).isZero();
        assertThat(warnings).hasSize(1);
    }

    @Test
    void aBranchBetweenItsPhasesIsNotCountedUntilItLingers() throws XAException {
        f.prepare(A, "key");
        assertThat(f.manager.unrecovered()).isZero();

        f.pass(Duration.ofSeconds(11));

        assertThat(f.manager.unrecovered()).isEqualTo(1);
    }

    @Test
    void aStepBackOfTheClockHidesNoBranch() throws XAException {
        f.prepare(A, "key");

        f.clock.setBack(Duration.ofDays(1));
        f.pass(Duration.ofSeconds(11));

        assertThat(f.manager.unrecovered()).isEqualTo(1);
        assertThat(TestStores.engine(f.store).monitor().oldestPreparedAge()).isEqualTo(Duration.ofSeconds(11));
    }

    @Test
    void theMxBeanListsForcesAndForgetsByPastedXid() throws Exception {
        ResourceManagerMXBean bean = JMX.newMXBeanProxy(SERVER, name(f.directory), ResourceManagerMXBean.class);
        f.prepare(xid("a", ""), "key");
        f.clock.advance(Duration.ofSeconds(1));
        f.prepare(xid("b", "z"), "other");
        assertThat(bean.getInDoubt()).extracting("xid").containsExactly("7:61:", "7:62:7a");
        assertThatIllegalStateException().isThrownBy(() -> bean.forget("7:61:"));

        bean.forceCommit("7:61:", "line\nbreak");
        bean.forceRollback(" 7:62:7A\n", "why");

        assertThat(bean.getInDoubt()).extracting("state").containsExactly("FORCED_COMMIT", "FORCED_ROLLBACK");
        assertThat(bean.getInDoubt().get(0).getReason()).isEqualTo("line\nbreak");
        assertThat(warnings).hasSize(2).noneMatch(warning -> warning.contains("\n"));
        assertThat(Arrays.asList(f.get("key"), f.get("other"))).containsExactly(1L, null);
        bean.forget("7:61:");
        assertThat(bean.getInDoubt()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "7:61", "7:61:62:63", "x:61:62", "7:6:62", "7:zz:62", "7::62", "-1:61:62"})
    void textThatIsNoXidIsRefusedWithTheRightForm(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> BranchId.parse(text))
                .withMessageContaining("formatId:hexGlobalId:hexQualifier");
    }

    @Test
    void aReadOnlyStoreListsItsBranchesAndDecidesNone() throws XAException {
        f.prepare(A, "key");
        f = f.reopenOn(f.disk, Options.builder().readOnly(true));

        assertCode(XAER_RMFAIL, () -> f.xa.commit(A, false));

        assertThat(f.manager.inDoubt()).hasSize(1);
    }
}
