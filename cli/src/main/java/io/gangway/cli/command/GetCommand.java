package io.gangway.cli.command;

import io.gangway.StoreMXBean;
import io.gangway.cli.dump.Schema;
import io.gangway.cli.text.Json;
import io.gangway.cli.text.Terminal;
import io.gangway.engine.admin.Admin;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
        name = "get",
        description = {"Print a key's value.", TableAction.KEYS})
final class GetCommand extends TableAction {
    @Parameters(index = "2", paramLabel = "KEY", description = "The key; put -- first if it starts with a dash.")
    String argument = "";

    @Option(names = "--raw", description = "Print the value's stored bytes as they are, with no quotes or newline.")
    boolean raw;

    @Override
    int read(Terminal terminal, StoreMXBean store, Schema table) throws IOException {
        if (raw && format.json) {
            throw new ParameterException(spec.commandLine(), "--raw and --json exclude each other");
        }
        byte[] key = key(table, argument);
        byte[][] found = store.read(name, key, successor(key), false, 1);
        if (found.length == 0) {
            terminal.warn("Table " + Admin.quote(name) + " has no key " + Admin.quote(argument));
            return ExitCodes.ABSENT;
        }
        byte[] value = found[1];
        if (raw) {
            terminal.out.write(value);
        } else {
            Json.line(
                    terminal.out,
                    format.json ? table.entry(key, value) : table.values().toJson(value));
        }
        return 0;
    }
}
