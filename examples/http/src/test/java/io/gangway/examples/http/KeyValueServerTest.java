package io.gangway.examples.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyValueServerTest {
    @TempDir
    Path directory;

    @Test
    void pipelinedRequestsAreAnsweredInOrderAndSurviveARestart() throws IOException {
        String answers = exchange(
                put("a%20b", "one"),
                get("/keys/a%20b"),
                put("c", "two"),
                "DELETE /keys/c HTTP/1.1\r\n\r\n",
                get("/keys/c"));

        assertThat(answers).containsSubsequence("204 No", "200 OK", "one", "204 No", "204 No", "404 Not");
        assertThat(exchange(get("/keys/a%20b"))).contains("\r\n\r\none");
    }

    @Test
    void metricsCountTheCommits() throws IOException {
        assertThat(exchange(put("a", "one"), get("/metrics")))
                .containsPattern("gangway_commits_seconds_count\\{store=.*} 1\n")
                .contains("gangway_waits_seconds_sum{event=\"key_lock\"");
    }

    @Test
    void badRequestsAreRefusedAndTheConnectionGoesOn() throws IOException {
        assertThat(exchange(get("/keys/%zz"), get("/keys/%ff"), "POST /keys/a HTTP/1.1\r\n\r\n", put("a", "one")))
                .containsSubsequence("400 Bad", "400 Bad", "405 Method", "204 No");
    }

    private static String get(String path) {
        return "GET " + path + " HTTP/1.1\r\n\r\n";
    }

    private static String put(String key, String value) {
        return "PUT /keys/" + key + " HTTP/1.1\r\nContent-Length: " + value.length() + "\r\n\r\n" + value;
    }

    private String exchange(String... requests) throws IOException {
        try (KeyValueServer server = new KeyValueServer(directory);
                Socket socket = new Socket("127.0.0.1", server.listen(0))) {
            socket.setSoTimeout(60_000);
            String last = "GET / HTTP/1.1\r\nConnection: close\r\n\r\n";
            socket.getOutputStream().write((String.join("", requests) + last).getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
