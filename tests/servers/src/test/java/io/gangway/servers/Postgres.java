package io.gangway.servers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A server of Debian's package, on 127.0.0.1, with a new database that takes prepared transactions. */
final class Postgres implements AutoCloseable {
    final String url;
    private final Path data;

    /** Takes an empty directory. PostgreSQL refuses to run as root, so root gives that to its user. */
    Postgres(Path directory) throws Exception {
        data = directory.resolve("data");
        if (isRoot()) {
            Files.setOwner(
                    directory,
                    directory.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("postgres"));
        }
        int port = Service.freePort();
        url = "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
        run("initdb", "--auth=trust", "--username=shop");
        run(
                "pg_ctl",
                "--wait",
                "--log",
                directory.resolve("log").toString(),
                "start",
                "--options",
                "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_prepared_transactions=200 -p "
                        + port);
    }

    private static boolean isRoot() {
        return System.getProperty("user.name").equals("root");
    }

    private void run(String program, String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(isRoot() ? List.of("runuser", "-u", "postgres", "--") : List.of());
        try (Stream<Path> versions = Files.list(Path.of("/usr/lib/postgresql"))) {
            command.add(versions.max(Comparator.naturalOrder())
                    .orElseThrow()
                    .resolve("bin/" + program)
                    .toString());
        }
        command.add("--pgdata=" + data);
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command)
                .directory(data.getParent().toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }

    /** Runs a statement, and returns the first number of its result, or 0. */
    long run(String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url, "shop", "");
                Statement statement = connection.createStatement()) {
            return statement.execute(sql) && statement.getResultSet().next()
                    ? statement.getResultSet().getLong(1)
                    : 0;
        }
    }

    @Override
    public void close() throws IOException, InterruptedException {
        run("pg_ctl", "--wait", "--mode=immediate", "stop");
    }
}
