package io.gangway.cli;

import static io.gangway.cli.Run.gangway;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Tuple;
import io.gangway.cli.command.ExitCodes;
import io.gangway.engine.admin.Admin;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoreCommandsTest {
    @TempDir
    Path temporary;

    private Path directory;

    @BeforeEach
    void fill() {
        directory = temporary.resolve("store");
        try (Store store = Store.open(directory)) {
            store.put(store.table("tuples", Codecs.TUPLE, Codecs.STRING), Tuple.of("a", 1), "\033[2J");
            Table<Long, String> numbers = store.table("numbers", Codecs.LONG, Codecs.STRING);
            store.update(tx -> IntStream.range(-5, 2000).forEach(i -> tx.put(numbers, (long) i, "n" + i + ".")));
        }
    }

    @Test
    void getAndScanTakeKeysInTheirCodecsForm() {
        assertThat(gangway("get", directory, "numbers", "-3").succeeds()).isEqualTo("\"n-3.\"\n");
        assertThat(gangway("get", directory, "numbers", "--hex", "8000000000000001")
                        .succeeds())
                .isEqualTo("\"n1.\"\n");
        assertThat(gangway("scan", directory, "tuples", "--prefix", "[\"a\"]").succeeds())
                .isEqualTo("[\"a\",1]\t\"\\u001B[2J\"\n");
        assertThat(gangway("scan", directory, "numbers", "--before", 9, "--reverse", "--limit", 1, "--json")
                        .succeeds())
                .isEqualTo("{\"table\":\"numbers\",\"key\":8,\"value\":\"n8.\"}\n");
    }

    @Test
    void eachMistakeGetsOneLineAndItsExitCode() {
        gangway("get", directory, "numbers", 5000).fails(ExitCodes.ABSENT, "5000");
        gangway("get", directory, "numbers", "five").fails(ExitCodes.USAGE, "whole number");
        gangway("get", directory, "no\nsuch", 1).fails(ExitCodes.FAILED, "no table");
        gangway("get", directory).fails(ExitCodes.USAGE, "gangway get --help");
        gangway("load", directory, temporary.resolve("absent")).fails(ExitCodes.FAILED, "does not exist");
        gangway("bench", directory, "--duration", "soon").fails(ExitCodes.USAGE, "not a duration");
        gangway("bench", directory, "--clients", 0).fails(ExitCodes.USAGE, "at least 1");
        try (Store holder = Store.open(directory)) {
            gangway("dump", directory).fails(ExitCodes.LOCKED, directory.toString());
            holder.verify();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"info @", "verify @", "get @ numbers 1", "scan @ numbers", "log @", "dump @", "xa list @"})
    void aCommandThatReadsNeitherChangesNorCreatesAStore(String command) throws IOException {
        Map<Path, String> before = files();

        run(command, directory).succeeds();
        run(command, temporary.resolve("absent")).fails(ExitCodes.FAILED, "no store");
        run(command, Files.createDirectory(temporary.resolve("empty"))).fails(ExitCodes.FAILED, "no store");

        assertThat(files()).isEqualTo(before);
    }

    @Test
    void aBackupAndACompactedStoreHoldTheSame() {
        String dump = gangway("dump", directory).succeeds();

        gangway("backup", directory, temporary.resolve("copy")).succeeds();
        assertThat(gangway("compact", directory, "--json").succeeds()).contains("afterBytes");

        assertThat(gangway("dump", temporary.resolve("copy")).succeeds()).isEqualTo(dump);
        assertThat(gangway("dump", directory).succeeds()).isEqualTo(dump);
    }

    @Test
    void logPrintsTheWritesOfEachRecord() {
        assertThat(gangway("log", directory).succeeds())
                .contains("lsn=4 op=\"put\" table=\"numbers\" key=7 value=\"n7.\"");
    }

    @Test
    void verifyFindsDamageAndSalvageNamesTheKeysThatItCost() throws IOException {
        Path pages = directory.resolve("pages-000000");
        byte[] bytes = Files.readAllBytes(pages);
        bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf("n1000.")] ^= 1;
        Files.write(pages, bytes);
        Path saved = temporary.resolve("saved");

        gangway("verify", directory).fails(ExitCodes.DAMAGED, "pages-000000");
        Run salvage = gangway("salvage", directory, saved, "--json");

        assertThat(salvage.code()).isEqualTo(ExitCodes.INCOMPLETE);
        Matcher lost = Pattern.compile("\"table\":\"numbers\",\"from\":(\\d+),\"before\":(\\d+)")
                .matcher(salvage.out());
        assertThat(lost.find()).as(salvage.out()).isTrue();
        int missing = Integer.parseInt(lost.group(2)) - Integer.parseInt(lost.group(1));
        assertThat(gangway("scan", saved, "numbers").succeeds())
                .hasLineCount(2005 - missing)
                .doesNotContain("n1000.");
    }

    @Test
    void aRangeThatEndsWhereATablesIdCarriesIsListed() {
        String name;
        try (Store store = Store.open(directory)) {
            Table<byte[], byte[]> last = store.table("t");
            for (int i = 0; Admin.of(store).tables().stream().noneMatch(table -> table.id() == 0xff); i++) {
                last = store.table("t" + i);
            }
            name = last.name();
        }
        try (Store store = Store.open(directory)) {
            Table<byte[], byte[]> table = store.table(name);
            store.update(tx -> tx.deleteRange(table, Range.prefix(new byte[0])));
        }

        assertThat(gangway("log", directory).succeeds()).contains("op=\"clear\"");
    }

    private static Run run(String command, Path store) {
        return gangway(Stream.of(command.split(" "))
                .map(word -> word.equals("@") ? store : word)
                .toArray());
    }

    private Map<Path, String> files() throws IOException {
        Map<Path, String> files = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(temporary)) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                files.put(file, Files.getLastModifiedTime(file) + " " + Arrays.hashCode(Files.readAllBytes(file)));
            }
        }
        return files;
    }
}
