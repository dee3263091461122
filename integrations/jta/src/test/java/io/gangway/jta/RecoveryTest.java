package io.gangway.jta;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.twophase.InDoubtBranch;
import io.gangway.twophase.ResourceManager;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Halts a JVM at each point of two-phase commit, and leaves what is left to the manager's own recovery. */
class RecoveryTest {
    private static final int HALTED = 42;

    /** Both managers call their resources in the order of enlistment, so the database's calls mark every point. */
    enum Halt {
        AFTER_THE_DECISION(false, "before commit", true),
        AFTER_THE_DATABASE_COMMITTED(false, "after commit", true),
        AFTER_THE_STORE_COMMITTED(true, "before commit", false),
        AFTER_THE_STORE_PREPARED(true, "before prepare", true),
        AFTER_THE_DATABASE_PREPARED(false, "after prepare", false),
        AFTER_BOTH_PREPARED(true, "after prepare", true);

        final boolean storeFirst;
        final String event;
        final boolean leavesStoreInDoubt;

        Halt(boolean storeFirst, String event, boolean leavesStoreInDoubt) {
            this.storeFirst = storeFirst;
            this.event = event;
            this.leavesStoreInDoubt = leavesStoreInDoubt;
        }
    }

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource(Product.class)
    void afterHaltsAtEveryPointRecoveryLeavesBothResourcesAgreeingAndNothingInDoubt(Product product) throws Exception {
        int inDoubt = 0;
        for (Halt halt : Halt.values()) {
            runJvm(HALTED, product, halt.name());
            inDoubt += halt.leavesStoreInDoubt ? 1 : 0;
            assertThat(storeInDoubt()).as(halt.name()).hasSize(inDoubt);
        }

        runJvm(0, product, "recover");

        String decided = "[AFTER_THE_DATABASE_COMMITTED, AFTER_THE_DECISION, AFTER_THE_STORE_COMMITTED]";
        assertThat(Files.readAllLines(directory.resolve("keys"))).containsExactly(decided, decided);
        assertThat(storeInDoubt()).isEmpty();
    }

    private List<InDoubtBranch> storeInDoubt() {
        try (Store store = Store.open(
                directory.resolve("store"), Options.builder().readOnly(true).build())) {
            return ResourceManager.of(store).inDoubt();
        }
    }

    private void runJvm(int exitCode, Product product, String task) throws Exception {
        runJvm(directory, exitCode, RecoveryTest.class, product.name(), task);
    }

    static void runJvm(Path directory, int exitCode, Class<?> main, String... arguments) throws Exception {
        Path output = directory.resolve("output");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        command.addAll(List.of(arguments));
        Process jvm = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(jvm.waitFor(3, TimeUnit.MINUTES))
                    .as(Files.readString(output))
                    .isTrue();
            assertThat(jvm.exitValue()).as(Files.readString(output)).isEqualTo(exitCode);
        } finally {
            jvm.destroyForcibly();
        }
    }

    /** The other JVM. */
    public static void main(String[] arguments) {
        try {
            Product product = Product.valueOf(arguments[0]);
            if (arguments[1].equals("recover")) {
                recover(product, Path.of("").toAbsolutePath());
            } else {
                commitAndHalt(new Rig(product, Path.of("").toAbsolutePath(), false), Halt.valueOf(arguments[1]));
            }
            Runtime.getRuntime().halt(0);
        } catch (Throwable e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    private static void commitAndHalt(Rig rig, Halt halt) throws Exception {
        rig.onDatabaseCall = event -> {
            if (event.equals(halt.event)) {
                rig.store.checkpoint();
                Runtime.getRuntime().halt(HALTED);
            }
        };
        // Atomikos recovers a commit only after its timeout.
        rig.manager.setTransactionTimeout(15);
        rig.manager.begin();
        if (halt.storeFirst) {
            rig.insertIntoBoth(halt.name());
        } else {
            rig.insert(halt.name());
            rig.access.put(rig.table, halt.name(), 1L);
        }
        rig.manager.commit();
    }

    private static void recover(Product product, Path directory) throws Exception {
        Rig rig = new Rig(product, directory, true);
        while (rig.inDoubt() > 0 || product.remembersTransactions(directory.resolve("log"))) {
            Thread.sleep(200);
        }
        Files.write(
                directory.resolve("keys"),
                List.of(rig.storeKeys().toString(), rig.databaseKeys().toString()));
    }
}
