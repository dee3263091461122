package io.gangway.compatibility;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Options;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Tuple;
import io.gangway.cli.Tool;
import io.gangway.cluster.Node;
import io.gangway.twophase.ResourceManager;
import io.gangway.twophase.XaConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Today's commands and flags, from picocli's model, and the exit codes and JSON fields of real runs. The runs must lead
 * the tool to every field that it can print, so a field that appears only in some state needs a run in that state.
 */
final class ToolNames {
    private static final long PID = ProcessHandle.current().pid();

    /** These fields hold a user's data, which looks the same in every command. */
    private static final Set<String> DATA = Set.of("key", "value", "from", "before");

    private final Set<String> names = new TreeSet<>();
    private final Set<String> commandsNotRun = new TreeSet<>();
    private final Path home;

    private ToolNames(Path home) {
        this.home = home;
    }

    static Set<String> collect(Path home) throws IOException, XAException {
        ToolNames tool = new ToolNames(home);
        tool.addModel(Tool.model());
        tool.runOnArchivedStore();
        tool.runOnBranchesInDoubt();
        tool.runOnDamagedStore();
        tool.runOnRunningStore();
        tool.runOnNode();
        tool.json("probe", home, "--duration", "5ms", "--clients", 2);
        tool.json("bench", home, "--duration", "100ms", "--clients", 2, "--accounts", 10, "--branches", 1);
        assertThat(tool.commandsNotRun)
                .as("commands that this class has yet to run")
                .isEmpty();
        return tool.names;
    }

    private void addModel(CommandSpec command) {
        String name = command.qualifiedName();
        names.add("command " + name);
        for (OptionSpec option : command.options()) {
            if (!option.inherited()) {
                Stream.of(option.names()).forEach(flag -> names.add("flag " + name + " " + flag));
            }
        }
        if (command.subcommands().isEmpty()) {
            commandsNotRun.add(name);
        }
        command.subcommands().values().forEach(child -> addModel(child.getCommandSpec()));
    }

    private void runOnArchivedStore() throws IOException {
        Path store = home.resolve("store");
        Path archive = home.resolve("archive");
        Path backup = home.resolve("backup");
        try (Store open = Store.open(store, Options.builder().archive(archive).build())) {
            Table<Integer, Tuple> table = open.table("t", Codecs.INT, Codecs.TUPLE);
            open.update(tx -> tx.deleteRange(table, Range.between(5, 9)));
            open.update(
                    tx -> tx.put(table, 1, Tuple.of(new byte[] {-1}, new UUID(1, 2), Instant.EPOCH), Content.DEADLINE));
            open.sequence("ids").next();
        }
        exit("done", json("info", store));
        json("verify", store);
        json("get", store, "t", 1);
        json("scan", store, "t");
        json("log", archive);
        json("compact", store);
        json("backup", store, backup);
        json("restore", backup, archive, home.resolve("restored"));
        json("archive info", archive);
        json("archive prune", archive, "--keep-from", backup);
        Path dump = Files.writeString(home.resolve("dump"), run("dump", store).out());
        json("load", home.resolve("loaded"), dump);
        exit("failed", run("info", home.resolve("absent")));
        exit("wrong command line", run("info"));
        exit("no such key", run("get", store, "t", 2));
    }

    private void runOnBranchesInDoubt() throws XAException {
        Path store = home.resolve("in doubt");
        try (Store open = Store.open(store);
                XaConnection connection = ResourceManager.of(open).connect()) {
            for (String name : List.of("a", "b")) {
                Xid xid = Content.xid(name, name);
                connection.xaResource().start(xid, XAResource.TMNOFLAGS);
                connection.put(open.table("t", Codecs.STRING, Codecs.STRING), name, name);
                connection.xaResource().end(xid, XAResource.TMSUCCESS);
                connection.xaResource().prepare(xid);
            }
        }
        json("xa list", store);
        json("xa commit", store, "4660:61:61", "--reason", "test");
        json("xa rollback", store, "4660:62:62", "--reason", "test");
        json("xa forget", store, "4660:61:61");
    }

    /** The fixture has the same row in a page and in the log, so both keys and commits are lost. */
    private void runOnDamagedStore() throws IOException {
        Path damaged = home.resolve("damaged");
        new Fixture(1, Fixture.Kind.CRASHED_STORE).unpackTo(damaged);
        for (Path file : Archives.filesIn(damaged)) {
            String content = Files.readString(file, ISO_8859_1);
            Files.writeString(file, content.replace("row 1000", "damaged!"), ISO_8859_1);
        }
        exit("damaged", json("verify", damaged));
        exit("salvaged with losses", json("salvage", damaged, home.resolve("salvaged")));
    }

    private void runOnRunningStore() {
        Path directory = home.resolve("running");
        try (Store store = Store.open(directory)) {
            exit("locked", run("dump", directory));
            // The command lists only the waits that happen while it runs.
            CompletableFuture<Tool.Result> top = CompletableFuture.supplyAsync(
                    () -> json("top", PID, "--store", directory, "--interval", "50ms", "--count", 4));
            while (!top.isDone()) {
                store.put(store.table("t", Codecs.INT, Codecs.INT), 1, 1);
            }
            top.join();
        }
    }

    private void runOnNode() throws IOException {
        Path directory = home.resolve("node");
        Node node = LoneNode.open(directory);
        try (node) {
            json("cluster status", PID, "--store", directory);
        }
    }

    private void exit(String meaning, Tool.Result result) {
        names.add("exit " + result.code() + " " + meaning);
    }

    private Tool.Result json(String command, Object... arguments) {
        Tool.Result result = run(
                command,
                Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray());
        assertThat(result.out())
                .as("the output of %s, which said: %s", command, result.err())
                .isNotEmpty();
        return result;
    }

    private Tool.Result run(String command, Object... arguments) {
        commandsNotRun.remove("gangway " + command);
        Tool.Result result = Tool.run(Stream.concat(
                        Stream.of(command.split(" ")), Stream.of(arguments).map(String::valueOf))
                .toArray(String[]::new));
        result.out()
                .lines()
                .forEach(line ->
                        addFields("json " + command + " ", JsonMapper.shared().readTree(line)));
        return result;
    }

    private void addFields(String prefix, JsonNode node) {
        if (node.isArray()) {
            node.forEach(element -> addFields(prefix, element));
        }
        node.forEachEntry((name, value) -> {
            names.add(prefix + name);
            addFields(DATA.contains(name) ? "json-data " : prefix + name + ".", value);
        });
    }
}
