package io.gangway;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.gangway.checkpoint.Pacing;
import io.gangway.io.Disk;
import io.gangway.wal.WriteAheadLog;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dependencies point one way. Maven itself keeps the modules above the engine out of these. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .importUrls(Stream.of(Disk.class, WriteAheadLog.class, Pacing.class, Store.class)
                    .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                    .toList());

    @ParameterizedTest
    @CsvSource({"io, io", "wal, io wal", "checkpoint, io checkpoint"})
    void aModuleUsesOnlyThoseBeneathIt(String module, String allowed) {
        assertUsesOnly("io.gangway.", module, allowed);
    }

    @ParameterizedTest
    @CsvSource({
        "common,     common",
        "spi,        spi",
        "page,       common page",
        "buffer,     common buffer",
        "lock,       common lock",
        "tree,       common page tree",
        "view,       common page tree buffer view",
        "tx,         common spi buffer lock view tx",
        "checkpoint, common page tree buffer view tx checkpoint"
    })
    void aPartOfTheEngineUsesOnlyThoseBeneathIt(String part, String allowed) {
        assertUsesOnly("io.gangway.engine.", part, allowed);
    }

    @Test
    void everyFileOperationGoesThroughTheDisk() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.gangway.io..")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Files.class)
                .orShould()
                .dependOnClassesThat()
                .resideInAnyPackage("java.nio.channels..", "io.netty..", "jnr..")
                .check(PRODUCT);
    }

    private static void assertUsesOnly(String parent, String part, String allowed) {
        String[] packages =
                Stream.of(allowed.split(" ")).map(name -> parent + name + "..").toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage(parent + part + "..")
                .should()
                .dependOnClassesThat(resideInAnyPackage(parent + ".").and(not(resideInAnyPackage(packages))))
                .check(PRODUCT);
    }
}
