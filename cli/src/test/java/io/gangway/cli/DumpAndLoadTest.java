package io.gangway.cli;

import static io.gangway.cli.Run.gangway;
import static io.gangway.cli.Run.piping;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Tuple;
import io.gangway.cli.command.ExitCodes;
import io.gangway.cli.dump.Schema;
import io.gangway.cli.text.Encoding;
import io.gangway.cli.text.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DumpAndLoadTest {
    private static final String START = """
            {"format":"gangway-dump","version":1}
            {"table":"t","keys":"STRING","values":"INT","unlogged":false}
            {"table":"t","key":"a","value":1}
            """;
    private static final String END = "{\"end\":true}\n";
    private static final String DUMP = START + "{\"table\":\"t\",\"key\":\"é\",\"value\":-2}\n" + END;

    @TempDir
    Path temporary;

    private Path target;

    @BeforeEach
    void nameTarget() {
        target = temporary.resolve("new/store");
    }

    @Test
    void awkwardKeysAndValuesComeBackExactly() {
        Path source = temporary.resolve("source");
        try (Store store = Store.open(source)) {
            for (Encoding encoding : Encoding.values()) {
                Schema schema = new Schema("\"\n\033 " + encoding, encoding, encoding, encoding == Encoding.INT);
                schema.create(store);
                store.update(tx -> awkward().forEach(bytes -> tx.put(schema.raw(store), bytes, bytes)));
            }
            store.put(store.table(""), new byte[8192], new byte[1_500_000]);
            store.table("empty");
        }

        String dump = gangway("dump", source).succeeds();
        piping(dump.getBytes(UTF_8), "load", target, "-").succeeds();

        assertThat(contents(target)).isEqualTo(contents(source));
        assertThat(dump.replace("\n", "").codePoints().filter(Terminal::isUnsafe))
                .isEmpty();
        assertThat(dump).contains("\"key\":-9223372036854775808", "[\"a\",1,true,{\"instant\":");
    }

    @Test
    void deadlinesAndSequencesAreCarried() {
        Path source = temporary.resolve("source");
        Instant deadline = Instant.parse("2999-01-01T00:00:00.000001Z");
        long given;
        try (Store store = Store.open(source)) {
            Table<String, Integer> table = store.table("t", Codecs.STRING, Codecs.INT);
            store.update(tx -> {
                tx.put(table, "lease", 1, deadline);
                tx.put(table, "latest", 2, Instant.MAX);
                tx.put(table, "expired", 3, Instant.EPOCH);
            });
            given = store.sequence("\"ids\n").next();
        }
        String dump = gangway("dump", source).succeeds();

        load(dump).succeeds();

        assertThat(gangway("dump", target).succeeds()).isEqualTo(dump).doesNotContain("expired");
        try (Store store = Store.open(target)) {
            assertThat(store.expiry(store.table("t", Codecs.STRING, Codecs.INT), "lease"))
                    .isEqualTo(deadline);
            assertThat(store.sequence("\"ids\n").next()).isGreaterThan(given);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2999-01-01 00:00:00Z",
                "2999-01-01T05:30+05:30",
                "2999-01-01 05:30:00+0530",
                "2999-01-01 02:00:00+02"
            })
    void aDeadlineMayBeWrittenInTheUsualWays(String time) {
        load(START + "{\"table\":\"t\",\"key\":\"b\",\"value\":1,\"expires\":\"" + time + "\"}" + END)
                .succeeds();

        assertThat(gangway("dump", target).succeeds()).contains("2999-01-01T00:00:00Z");
    }

    @Test
    void aLoadNeverLowersASequenceAndAFailedOneLeavesItAlone() {
        load("{\"sequence\":\"ids\",\"next\":500}").succeeds();
        load("{\"sequence\":\"ids\",\"next\":7}").succeeds();
        load("{\"sequence\":\"ids\",\"next\":900}\n}").fails(ExitCodes.FAILED, "line 2");

        try (Store store = Store.open(target)) {
            assertThat(store.sequence("ids").next()).isEqualTo(500);
        }
    }

    @Test
    void theFormatThatTheHelpShowsLoads() {
        load(gangway("load", "--help")
                        .succeeds()
                        .lines()
                        .filter(line -> line.startsWith("  {"))
                        .collect(Collectors.joining("\n")))
                .succeeds();

        assertThat(gangway("get", target, "accounts", "ada").succeeds()).isEqualTo("90\n");
        assertThat(gangway("info", target, "--json").succeeds()).contains("\"estimatedKeys\":2,");
    }

    @Test
    void aRawValueIsPrintedAsItIs() {
        load("""
                {"table":"t","keys":"INT","values":"STRING"}
                {"table":"t","key":1,"value":"{\\"é\\":\\n1}"}
                """).succeeds();

        assertThat(gangway("get", target, "t", 1, "--raw").succeeds()).isEqualTo("{\"é\":\n1}");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aNamedPipeLoadsAsAFileDoes() throws Exception {
        Path pipe = temporary.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        byte[] packed = gzip(DUMP);
        FutureTask<Path> writer = new FutureTask<>(() -> Files.write(pipe, packed));
        new Thread(writer).start();

        gangway("load", target, pipe).succeeds();

        writer.get();
        assertThat(gangway("dump", target).succeeds()).isEqualTo(DUMP);
    }

    @Test
    void theWaysThatFilesAreSavedLoadTheSame() throws IOException {
        List<byte[]> variants = List.of(
                ("\ufeff" + DUMP).getBytes(UTF_8),
                DUMP.replace("\n", "\r\n").getBytes(UTF_8),
                DUMP.replace("\n", "\n \n\n").getBytes(UTF_8),
                DUMP.strip().getBytes(UTF_8),
                DUMP.getBytes(StandardCharsets.UTF_16),
                gzip("\ufeff" + DUMP));
        for (int i = 0; i < variants.size(); i++) {
            Path store = temporary.resolve("store" + i);
            gangway("load", store, Files.write(temporary.resolve("file"), variants.get(i)))
                    .succeeds();
            assertThat(gangway("dump", store).succeeds()).as("variant %d", i).isEqualTo(DUMP);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            garbage                                      | bad JSON
            {"table":"t","key":"b","value":1             | bad JSON
            [1]                                          | must be a JSON object
            {"table":"t","key":"b"}                      | "value" is missing
            {"table":"t","key":"b","value":"1"}          | does not fit the codec INT
            {"table":"t","key":"b","value":3000000000}   | does not fit the codec INT
            {"table":"t","key":"b","value":1.5}          | whole number
            {"table":"t","key":"b","valeu":1}            | no field "valeu"
            {"table":"t","key":"a","value":2}            | earlier line too
            {"table":"t","key":{"base64":"?"},"value":1} | base64
            {"table":"t","key":"\\ud800","value":1}      | surrogate
            {"table":"u","key":"b","value":1}            | needs an earlier line
            {"table":"t","key":"b","value":{"n":1}}      | give it as a string
            {"sequence":"ids","next":0}                  | at least 1
            {"table":"t","key":"b","value":1,"expires":"2040-01-01"} | with its zone
            {"table":"t","key":"b","value":1,"expires":"2040-01-01 00:00"} | with its zone
            """)
    void aBadLineIsNamedAndNoStoreIsLeft(String line, String cause) {
        load(START + line + "\n" + END).fails(ExitCodes.FAILED, "line 4", cause);

        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void aLateBadLineTakesBackEveryCommit() {
        try (Store store = Store.open(target)) {
            store.table("t", Codecs.STRING, Codecs.INT);
            store.put(store.table("other"), new byte[1], new byte[1]);
        }
        List<String> before = contents(target);
        String many = IntStream.range(0, 20_000)
                .mapToObj(i -> "{\"table\":\"t\",\"key\":\"k" + i + "\",\"value\":1}\n")
                .collect(Collectors.joining());

        load(START + "{\"table\":\"u\",\"keys\":\"LONG\",\"values\":\"LONG\"}\n" + many + "}")
                .fails(ExitCodes.FAILED, "line 20005");

        assertThat(contents(target)).isEqualTo(before);
    }

    @Test
    void aDumpThatWasCutShortIsRefused() throws IOException {
        load(START).fails(ExitCodes.FAILED, "cut short");
        load("").fails(ExitCodes.FAILED, "empty");
        byte[] zipped = gzip(DUMP);
        piping(Arrays.copyOf(zipped, zipped.length - 20), "load", target, "-").fails(ExitCodes.FAILED, "unreadable");
    }

    @Test
    void aTableThatHasKeysIsRefusedAndKept() {
        load(DUMP).succeeds();

        load(DUMP).fails(ExitCodes.FAILED, "line 2", "not empty");

        assertThat(gangway("dump", target).succeeds()).isEqualTo(DUMP);
    }

    private Run load(String dump) {
        return piping(dump.getBytes(UTF_8), "load", target, "-");
    }

    private static List<byte[]> awkward() {
        List<byte[]> all = new ArrayList<>();
        Stream.of("", "\0", "\r\n\t\"\\", "\033[2J\u007f\u009b", "\u202e\u2028\ufeff\ufffd\uffff", "😀")
                .forEach(text -> all.add(text.getBytes(UTF_8)));
        Stream.of("ff", "c080", "eda080").forEach(hex -> all.add(HexFormat.of().parseHex(hex)));
        all.add(Codecs.LONG.encode(Long.MIN_VALUE));
        all.add(Codecs.TUPLE.encode(Tuple.of("a", 1, true, Instant.MAX, new UUID(-1, 0), new byte[] {0, -1})));
        Random random = new Random(7);
        for (int i = 0; i < 300; i++) {
            byte[] bytes = new byte[random.nextInt(18)];
            random.nextBytes(bytes);
            all.add(bytes);
        }
        return all;
    }

    private static List<String> contents(Path directory) {
        List<String> lines = new ArrayList<>();
        try (Store store = Store.open(directory)) {
            for (Schema schema : Schema.allIn(store)) {
                lines.add(schema.toString());
                store.scan(schema.raw(store), Range.all()).stream()
                        .map(entry -> HexFormat.of().formatHex(entry.getKey()) + "="
                                + HexFormat.of().formatHex(entry.getValue()))
                        .forEach(lines::add);
            }
        }
        return lines;
    }

    private static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}
