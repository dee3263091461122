package io.gangway.cli.command;

import io.gangway.StoreMXBean;
import io.gangway.cli.dump.Schema;
import io.gangway.cli.text.Terminal;
import io.gangway.engine.admin.Admin;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.HexFormat;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** A command that reads one table. */
abstract class TableAction extends Action {
    static final String KEYS = "A key is text, a number, a UUID, or for a tuple a JSON array such as '[\"a\",1]'.";

    @Mixin
    Target target = new Target();

    @Parameters(index = "1", paramLabel = "TABLE", description = "The table's name.")
    String name = "";

    @Option(names = "--hex", description = "Keys are given as their stored bytes, in hex.")
    boolean hex;

    @Mixin
    Format format = new Format();

    abstract int read(Terminal terminal, StoreMXBean store, Schema table) throws IOException;

    @Override
    final int run(Terminal terminal) throws IOException {
        return target.read(store -> read(terminal, store, Schema.named(store, name)));
    }

    /** Returns the least key that is greater. */
    static byte[] successor(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    final byte[] key(Schema table, String argument) {
        byte[] key = parse(table, argument);
        if (key.length > Admin.MAX_KEY_BYTES) {
            throw new IllegalArgumentException(
                    "A key has at most " + Admin.MAX_KEY_BYTES + " bytes, but this has " + key.length);
        }
        return key;
    }

    private byte[] parse(Schema table, String argument) {
        try {
            return hex ? HexFormat.of().parseHex(argument) : table.keys().parse(argument);
        } catch (IllegalArgumentException | DateTimeException e) {
            String problem = hex ? Admin.quote(argument) + " is not pairs of hex digits" : e.getMessage();
            throw new ParameterException(spec.commandLine(), problem, e);
        }
    }
}
