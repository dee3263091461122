package io.gangway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gangway.cli.text.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import picocli.CommandLine.Model.CommandSpec;

/** Runs the tool in this JVM. It is in the tool's package because the tool's only public method exits. */
public final class Tool {
    /** A run's exit code and output. */
    public record Result(int code, String out, String err) {}

    private Tool() {}

    public static CommandSpec model() {
        OutputStream nowhere = OutputStream.nullOutputStream();
        return Gangway.commandLine(terminal(nowhere, nowhere)).getCommandSpec();
    }

    public static Result run(String... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int code = Gangway.run(terminal(out, err), arguments);
        return new Result(code, out.toString(UTF_8), err.toString(UTF_8));
    }

    private static Terminal terminal(OutputStream out, OutputStream err) {
        return new Terminal(InputStream.nullInputStream(), out, err, false, false);
    }
}
