package io.gangway.cli.command;

import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Json;
import io.gangway.cli.text.Terminal;
import java.io.IOException;
import picocli.CommandLine.Option;

/** The choice between output for people and for programs. */
final class Format {
    @Option(names = "--json", description = "Print JSON, one object a line.")
    boolean json;

    void print(Terminal terminal, Fields report) throws IOException {
        if (json) {
            Json.line(terminal.out, report);
        } else {
            report.print(terminal);
        }
    }
}
