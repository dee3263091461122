package io.gangway.connector;

import io.gangway.connector.app.BankServlet;
import io.gangway.connector.app.StallingDataSource;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** An application server in a directory of its own, on 127.0.0.1, with the adapter, Derby and {@link BankServlet}. */
abstract class Server implements AutoCloseable {
    static final Path DOWNLOADS = Path.of("target/servers").toAbsolutePath();
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    final Path base;
    private final int port;
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private Process process;

    Server(String name) throws IOException {
        base = Files.createTempDirectory(DOWNLOADS, name + "-run");
        try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1"))) {
            port = free.getLocalPort();
        }
        Files.copy(Path.of(System.getProperty("rar")), base.resolve("gangway.rar"));
        pack(base.resolve("bank.war"), "WEB-INF/classes/", BankServlet.class);
        pack(base.resolve("stalling.jar"), "", StallingDataSource.class);
    }

    /** Returns the command that runs the server in the foreground. */
    abstract ProcessBuilder command();

    /** Deploys or undeploys the adapter and the application, whether or not the server is running. */
    abstract void setDeployed(boolean deployed) throws Exception;

    private static void pack(Path archive, String prefix, Class<?> type) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().putValue("Dependencies", "deployment.gangway.rar");
        String file = type.getName().replace('.', '/') + ".class";
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(archive), manifest)) {
            jar.putNextEntry(new JarEntry(prefix + file));
            Files.copy(Path.of("target/test-classes", file), jar);
        }
    }

    /** Returns a test resource, with this server's port and directories filled in. */
    String template(String name) throws IOException {
        return Files.readString(Path.of("target/test-classes", name))
                .replace("@port@", String.valueOf(port))
                .replace("@base@", base.toString())
                .replace("@derby@", DOWNLOADS.resolve("derby").toString());
    }

    void write(String file, String text) throws IOException {
        Files.createDirectories(base.resolve(file).getParent());
        Files.writeString(base.resolve(file), text);
    }

    void start() throws Exception {
        ProcessBuilder command = command();
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        process = command.directory(base.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        base.resolve("console.log").toFile()))
                .start();
        awaitApplication();
    }

    void awaitApplication() throws InterruptedException {
        await("the application", () -> get("ready").equals("ready"));
    }

    CompletableFuture<HttpResponse<String>> send(String action) {
        URI uri = URI.create("http://127.0.0.1:" + port + "/bank/" + action);
        return client.sendAsync(
                HttpRequest.newBuilder(uri).timeout(PATIENCE).build(), HttpResponse.BodyHandlers.ofString());
    }

    String get(String action) {
        return send(action).join().body();
    }

    String console() throws IOException {
        return Files.readString(base.resolve("console.log"));
    }

    void await(String what, Callable<Boolean> condition) throws InterruptedException {
        long start = System.nanoTime();
        Exception last = null;
        while (process.isAlive() && System.nanoTime() - start < PATIENCE.toNanos()) {
            try {
                if (condition.call()) {
                    return;
                }
            } catch (Exception notYet) {
                last = notYet;
            }
            Thread.sleep(500);
        }
        throw new AssertionError("Gave up waiting for " + what + ". See " + base.resolve("console.log"), last);
    }

    /** Kills the start script and its JVM, as {@code kill -9} does. */
    void kill() {
        if (process != null) {
            List<ProcessHandle> children = process.descendants().toList();
            children.forEach(ProcessHandle::destroyForcibly);
            children.forEach(child -> child.onExit().join());
            process.destroyForcibly().onExit().join();
        }
    }

    @Override
    public void close() {
        kill();
    }
}
