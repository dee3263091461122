package io.gangway.cli;

import static io.gangway.cli.Run.gangway;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Options;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.cli.command.ExitCodes;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The tool finds the process of a directory through Linux's list of locks. */
@EnabledOnOs(OS.LINUX)
@Timeout(120)
class RunningStoreTest {
    @TempDir
    Path top;

    private Path directory;
    private Path archive;
    private Path backup;

    @BeforeEach
    void name() {
        directory = top.resolve("store");
        archive = top.resolve("archive");
        backup = top.resolve("backup");
    }

    /** A service that holds a store until its input ends. */
    static final class Service {
        public static void main(String[] args) throws IOException {
            try (Store store = open(Path.of(args[0]), Options.builder().inspectable(true))) {
                System.out.println("open at " + store.stats().position());
                System.in.readAllBytes();
            }
        }
    }

    private static Store open(Path directory, Options.Builder options) {
        Store store = Store.open(
                directory, options.archive(directory.resolveSibling("archive")).build());
        Table<Long, String> orders = orders(store);
        store.update(tx -> LongStream.range(0, 5000).forEach(key -> tx.put(orders, key, "order " + key)));
        return store;
    }

    private static Table<Long, String> orders(Store store) {
        return store.table("orders", Codecs.LONG, Codecs.STRING);
    }

    private Process start(String... flags) throws IOException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-XX:TieredStopAtLevel=1"));
        command.addAll(List.of(flags));
        command.addAll(
                List.of("-cp", System.getProperty("java.class.path"), Service.class.getName(), directory.toString()));
        Process service = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        assertThat(service.inputReader().readLine()).startsWith("open");
        return service;
    }

    private static void stop(Process service) throws Exception {
        service.getOutputStream().close();
        assertThat(service.waitFor()).isZero();
    }

    @Test
    void anotherJvmsStoreIsReachedByItsDirectoryOrItsPid() throws Exception {
        Process service = start();
        try {
            assertThat(gangway("info", directory, "--json").succeeds())
                    .contains("\"table\":\"orders\"", "\"archive\":\"" + archive);
            assertThat(gangway("backup", directory, backup, "--json").succeeds())
                    .contains("\"backupPosition\":2");
            assertThat(gangway("verify", service.pid(), "--json").succeeds()).contains("\"sound\":true");
            assertThat(gangway("compact", directory).succeeds()).contains("after");
            assertThat(gangway("get", service.pid(), "orders", 7).succeeds()).isEqualTo("\"order 7\"\n");
            assertThat(gangway("scan", directory, "orders", "--reverse").succeeds())
                    .hasLineCount(5000)
                    .endsWith("0\t\"order 0\"\n");
            gangway("backup", directory, backup).fails(ExitCodes.FAILED, "not empty");
            gangway("dump", directory).fails(ExitCodes.LOCKED, "PID " + service.pid());
            gangway("log", directory).fails(ExitCodes.LOCKED, "list its archive");
        } finally {
            stop(service);
        }
        assertThat(gangway("info", backup, "--json").succeeds()).contains("\"backupPosition\":2,\"backupTime\":\"20");
    }

    @Test
    void aHolderThatCannotBeReachedIsNamedWithTheReason() throws Exception {
        Process service = start("-XX:+DisableAttachMechanism");
        try {
            gangway("backup", directory, backup).fails(ExitCodes.LOCKED, "PID " + service.pid(), "cannot be reached");
        } finally {
            stop(service);
        }
        assertThat(backup).doesNotExist();
    }

    @Test
    void keysAreNotShownUnlessTheStoreIsInspectableAndDamageKeepsItsExitCode() throws IOException {
        try (Store store = open(directory, Options.builder())) {
            gangway("get", directory, "orders", 7).fails(ExitCodes.LOCKED, "inspectable");
            gangway("scan", directory, "orders").fails(ExitCodes.LOCKED, "inspectable");
            store.checkpoint();
            try (RandomAccessFile pages =
                    new RandomAccessFile(directory.resolve("pages-000000").toFile(), "rw")) {
                pages.seek(pages.length() / 2);
                pages.writeLong(-1);
            }
            gangway("verify", directory).fails(ExitCodes.DAMAGED, "pages-000000");
        }
    }

    @Test
    void aMistakeIsFoundInThePrunedArchiveAndUndone() {
        String before;
        try (Store store = open(directory, Options.builder().inspectable(true))) {
            gangway("backup", directory, backup).succeeds();
            store.put(orders(store), 5000L, "after the backup");
            before = gangway("scan", directory, "orders").succeeds();
            store.update(tx -> tx.deleteRange(orders(store), Range.between(100L, 200L)));
            store.put(orders(store), 7L, "after the mistake");
        }
        assertThat(gangway("archive", "prune", archive, "--keep-from", backup, "--json")
                        .succeeds())
                .contains("\"removedFiles\":1");
        assertThat(gangway("archive", "info", archive, "--json").succeeds())
                .contains("\"firstPosition\":3", "\"lastPosition\":5");

        Run found = gangway("log", archive, "--table", "orders", "--key", 150, "--since", "10m");
        Matcher line = Pattern.compile("lsn=4 op=\"clear\" table=\"orders\" key=100 before=200 time=\"(.*)\"\n")
                .matcher(found.succeeds());
        assertThat(line.matches()).as(found.out()).isTrue();
        assertThat(found.err()).contains("--since is 20");
        assertThat(gangway("log", archive, "--before", line.group(1)).succeeds())
                .hasLineCount(1);
        assertThat(gangway("log", archive, "--since", line.group(1)).succeeds()).hasLineCount(2);

        Run restore = gangway(
                "restore",
                backup,
                archive,
                top.resolve("by time"),
                "--before",
                line.group(1).replace('T', ' '));
        assertThat(restore.err()).contains("--before is " + line.group(1));
        gangway("restore", backup, archive, top.resolve("by position"), "--through", 3)
                .succeeds();
        assertThat(gangway("scan", top.resolve("by time"), "orders").succeeds()).isEqualTo(before);
        assertThat(gangway("scan", top.resolve("by position"), "orders").succeeds())
                .isEqualTo(before);
        gangway("restore", backup, archive, top.resolve("no"), "--before", "soon")
                .fails(ExitCodes.USAGE, "not a time");
        gangway("restore", backup, archive, top.resolve("no"), "--through", 6).fails(ExitCodes.FAILED, "beyond");
    }

    @Test
    void theToolsOwnWritesAreArchived() throws IOException {
        open(directory, Options.builder()).close();
        gangway("backup", directory, backup).succeeds();
        byte[] dump = "{\"table\":\"t\",\"keys\":\"LONG\",\"values\":\"LONG\"}\n{\"table\":\"t\",\"key\":1,\"value\":2}"
                .getBytes(UTF_8);
        Path away = Files.move(archive, top.resolve("away"));
        Run.piping(dump, "load", directory, "-").fails(ExitCodes.FAILED, "--no-archive");
        Files.move(away, archive);

        Run.piping(dump, "load", directory, "-").succeeds();
        gangway("compact", directory).succeeds();
        open(directory, Options.builder()).close();

        gangway("restore", backup, archive, top.resolve("copy")).succeeds();
        assertThat(gangway("get", top.resolve("copy"), "t", 1).succeeds()).isEqualTo("2\n");
    }

    @Test
    void aCopyOfTheDirectoryDoesNotWriteToTheOriginalsArchiveUnasked() throws IOException {
        open(directory, Options.builder()).close();
        Path moved = Files.move(directory, top.resolve("moved"));

        gangway("compact", moved).fails(ExitCodes.FAILED, "--no-archive if it is a copy");
        gangway("compact", moved, "--archive", archive).succeeds();
        gangway("compact", moved).succeeds();
    }
}
