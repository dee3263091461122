package io.gangway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.cli.text.Terminal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.stream.Stream;

/** One run of the tool in this JVM. */
record Run(int code, String out, String err) {
    static Run gangway(Object... args) {
        return piping(new byte[0], args);
    }

    static Run piping(byte[] in, Object... args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Terminal terminal = new Terminal(new ByteArrayInputStream(in), out, err, false, false);
        int code = Gangway.run(terminal, Stream.of(args).map(String::valueOf).toArray(String[]::new));
        return new Run(code, out.toString(UTF_8), err.toString(UTF_8));
    }

    String succeeds() {
        assertThat(code).as(err).isZero();
        return out;
    }

    void fails(int expectedCode, String... words) {
        assertThat(err).hasLineCount(1).startsWith("gangway: ").contains(words);
        assertThat(code).isEqualTo(expectedCode);
    }
}
