package io.gangway.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Which package may use which, and which class alone may do what. It covers every module but the examples and tests.
 */
class ArchitectureTest {
    /**
     * Every package, from the bottom up, with the packages that it may use. The package io.gangway is called api. A
     * name with a star stands for only the interfaces, enums and exceptions of a public package, which its own
     * implementation needs. Any other name must have an earlier line, so there is no cycle.
     */
    private static final String PACKAGES = """
            io.posix:
            io:                io.posix
            io.metrics:        io
            wal.core:          io wal*
            wal.metrics:       io io.metrics wal.core
            wal:               io wal.core wal.metrics
            checkpoint.policy: io checkpoint*
            checkpoint.core:   io checkpoint.policy
            checkpoint:        checkpoint.policy
            engine.common:     api* io wal wal.core checkpoint.policy checkpoint.core
            engine.spi:        api* io wal wal.core checkpoint.policy
            engine.metrics:    api* io io.metrics wal wal.core wal.metrics checkpoint.policy engine.spi
            engine.memory:     io engine.common
            engine.batch:      wal.core engine.common
            engine.record:     io wal.core engine.common engine.batch
            engine.page:       api* io checkpoint.policy engine.common
            engine.tree:       api* io engine.common engine.page
            engine.run:        api* io engine.common engine.page engine.tree
            engine.buffer:     io engine.common engine.batch engine.record
            engine.lock:       io engine.common
            engine.view:       io engine.common engine.page engine.tree engine.run
            engine.state:      io wal.core engine.common engine.memory engine.batch engine.record engine.page \
                               engine.tree engine.run engine.buffer engine.lock engine.view
            engine.commit:     api* io wal.core checkpoint.core engine.common engine.memory engine.batch \
                               engine.record engine.lock engine.view engine.state
            engine.tx:         api* io wal.core engine.common engine.spi engine.memory engine.batch engine.record \
                               engine.lock engine.view engine.state engine.commit
            engine.expiry:     api* io engine.common engine.batch engine.record engine.tree engine.lock engine.view \
                               engine.state engine.commit
            engine.archive:    api* io wal.core engine.common engine.batch engine.record engine.page
            engine.merge:      api* io wal.core checkpoint.policy checkpoint.core engine.common engine.page \
                               engine.memory engine.batch engine.tree engine.run engine.view engine.state engine.tx \
                               engine.archive
            engine:            api* io wal wal.core checkpoint.policy checkpoint.core engine.common engine.spi \
                               engine.record engine.page engine.tree engine.view engine.state engine.commit \
                               engine.memory engine.batch engine.run engine.tx engine.merge engine.expiry engine.archive
            engine.admin:      api* io wal.core checkpoint.policy checkpoint.core engine engine.common engine.spi \
                               engine.record engine.page engine.tree engine.view engine.state engine.commit \
                               engine.batch engine.run engine.tx engine.merge engine.archive
            engine.tools:      engine.admin
            api:               io wal checkpoint checkpoint.policy engine engine.common engine.spi engine.metrics \
                               engine.record engine.view engine.state engine.commit engine.tx engine.admin
            engine.replica:    api io wal.core checkpoint.policy checkpoint.core engine engine.common engine.spi \
                               engine.metrics engine.memory engine.batch engine.record engine.page engine.lock \
                               engine.view engine.state engine.commit engine.tx engine.merge engine.admin
            cluster.ratis:     cluster* api io io.metrics engine engine.common engine.spi engine.admin engine.replica
            cluster:           api engine.replica cluster.ratis
            twophase.spi:      api engine.spi
            twophase:          api io io.metrics engine.spi twophase.spi
            jta:               api twophase twophase.spi
            spring:            api wal checkpoint twophase twophase.spi jta cluster
            connector:         api wal twophase twophase.spi
            chronicle:         api
            cli.text:          api engine.admin
            cli.cleanup:       api
            cli.dump:          api engine.admin cli.text
            cli.measure:       api engine.admin cli.text
            cli.command:       api wal twophase engine.admin cli.text cli.cleanup cli.dump cli.measure
            cli:               api engine.admin cli.text cli.command
            jmh.report:
            jmh.orderentry:    api
            jmh.engines:       api twophase engine.spi engine.admin
            jmh.data:          jmh.engines
            jmh.latency:       checkpoint.policy engine.spi jmh.report jmh.data
            jmh.ycsb:          jmh.engines jmh.data jmh.latency
            jmh.benchmarks:    api io wal checkpoint checkpoint.policy engine.spi engine.admin jmh.engines jmh.data \
                               jmh.ycsb jmh.latency jmh.orderentry
            jmh.measure:       jmh.report jmh.engines jmh.data jmh.ycsb jmh.benchmarks
            jmh.scenarios:     api io engine.spi engine.admin jmh.report jmh.engines jmh.data jmh.latency jmh.measure
            jmh.replicated:    api cluster jmh.report jmh.engines jmh.data jmh.measure
            jmh:               wal jmh.report jmh.data jmh.benchmarks jmh.measure jmh.scenarios jmh.replicated
            """;

    private static final Map<String, Set<String>> ALLOWED = new LinkedHashMap<>();
    private static JavaClasses product;

    @BeforeAll
    static void readTheTableAndTheClasses() throws IOException {
        PACKAGES.lines()
                .map(line -> line.split(":", -1))
                .forEach(line -> ALLOWED.put(line[0], Set.of(line[1].strip().split(" +"))));
        List<Path> compiled = new ArrayList<>();
        for (String parent : List.of("../..", "../../integrations")) {
            try (Stream<Path> modules = Files.list(Path.of(parent))) {
                modules.map(module -> module.resolve("target/classes"))
                        .filter(Files::isDirectory)
                        .forEach(compiled::add);
            }
        }
        product = new ClassFileImporter()
                .withImportOption(location -> !location.contains("jmh_generated"))
                .importPaths(compiled);
    }

    @Test
    void theTableHasEveryPackageAndNoCycle() {
        assertThat(product.stream().map(ArchitectureTest::packageOf).distinct())
                .containsExactlyInAnyOrderElementsOf(ALLOWED.keySet());
        List<String> earlier = new ArrayList<>(List.of("", "api*", "wal*", "checkpoint*", "cluster*"));
        ALLOWED.forEach((name, allowed) -> {
            assertThat(allowed).as("what %s may use", name).isSubsetOf(earlier);
            earlier.add(name);
        });
    }

    @Test
    void eachPackageUsesOnlyWhatTheTableAllows() {
        assertThat(product.stream()
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use -> !isAllowed(use))
                        .map(Dependency::getDescription))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "WriteBuffer, apply,            StoreState Postponed",
        "WriteBuffer, applyRemoval,     StoreState",
        "Catalog,     create,           StoreState",
        "PreparedSet, add,              StoreState",
        "LockTable,   add,              PreparedSet",
        "LockTable,   remove,           PreparedSet",
        "Views,       replace,          StoreState",
        "StoreState,  apply,            Committer Recovery",
        "Log,         tryAppend,        Committer StandaloneLog",
        "Generation,  publish,          RootPublisher",
        "PageStore,   startWriting,     RootPublisher",
        "PageStore,   recordCleanClose, RootPublisher",
        "Log,         discardBefore,    LogRetention StandaloneLog Log",
        "Log,         trim,             LogRetention",
        "Log,         startErasing,     LogRetention"
    })
    void thereIsOnePathToEachChange(String owner, String method, String callers) {
        assertThat(product.stream()
                        .flatMap(type -> type.getCodeUnitAccessesFromSelf().stream())
                        .filter(call -> call.getTargetOwner().getSimpleName().equals(owner)
                                && call.getName().equals(method))
                        .map(call -> call.getOriginOwner().getSimpleName())
                        .distinct())
                .containsExactlyInAnyOrder(callers.split(" "));
    }

    @Test
    void everyFileOperationOfTheStoreGoesThroughTheDisk() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "io.gangway",
                        "io.gangway.engine..",
                        "io.gangway.wal..",
                        "io.gangway.checkpoint..",
                        "io.gangway.twophase..")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Files.class)
                .orShould()
                .dependOnClassesThat()
                .resideInAnyPackage("java.nio.channels..", "io.netty..", "jnr..")
                .check(product);
    }

    private static boolean isAllowed(Dependency use) {
        JavaClass target = use.getTargetClass().getBaseComponentType();
        String from = packageOf(use.getOriginClass());
        String to = packageOf(target);
        boolean vocabulary =
                target.isInterface() || target.isEnum() || target.getName().endsWith("Exception");
        Set<String> allowed = ALLOWED.getOrDefault(from, Set.of());
        return !target.getName().startsWith("io.gangway.")
                || from.equals(to)
                || allowed.contains(to)
                || (vocabulary && allowed.contains(to + "*"));
    }

    private static String packageOf(JavaClass type) {
        return type.getPackageName().equals("io.gangway")
                ? "api"
                : type.getPackageName().replaceFirst("^io\\.gangway\\.", "");
    }
}
