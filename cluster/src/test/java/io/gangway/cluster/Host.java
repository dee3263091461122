package io.gangway.cluster;

import io.gangway.simulation.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** One machine of a {@link FaultsTest}: a directory, a process of {@link Clients} in it, and a proxy before that. */
final class Host implements AutoCloseable {
    private static final AtomicLong FIRST_IDS = new AtomicLong();

    final Path directory;
    final String address;
    final Proxy proxy;

    /** How many of its puts have returned. */
    final AtomicLong acknowledged = new AtomicLong();

    private final String bind = Ports.freeAddress();
    private final List<String> members;
    private final Histories histories;
    private final Path log;
    private Process process;
    private CompletableFuture<Void> reading;

    /** Why its node has stopped by itself, or null. */
    volatile String stopped;

    Host(Path directory, Path log, String address, List<String> members, Histories histories) throws IOException {
        this.directory = directory;
        this.log = log;
        this.address = address;
        this.members = members;
        this.histories = histories;
        this.proxy = new Proxy(address, bind);
    }

    void start() throws IOException {
        stopped = null;
        Process started = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Xmx128m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Clients.class.getName(),
                        directory.toString(),
                        bind,
                        address,
                        String.join(",", members),
                        Long.toString(FIRST_IDS.addAndGet(1_000_000)))
                .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
        process = started;
        reading = CompletableFuture.runAsync(
                () -> started.inputReader().lines().forEach(this::hear), task -> new Thread(task).start());
    }

    private void hear(String line) {
        if (line.startsWith("stopped")) {
            stopped = line;
        } else if (histories.add(line)) {
            acknowledged.incrementAndGet();
        }
    }

    long pid() {
        return process.pid();
    }

    void signal(String name) throws IOException {
        Shell.run("sh", "-c", "kill -" + name + " " + pid());
    }

    /** Kills the process, and waits until all that it printed has been read. */
    void kill() {
        if (process != null) {
            process.toHandle().destroyForcibly();
            process.onExit().join();
            reading.join();
        }
    }

    /** Opens its directory in this JVM, once the process is gone. */
    Node openHere() {
        return Node.open(
                directory,
                Clients.optionsOf(address, members)
                        .bind(bind)
                        .timeout(Nodes.PATIENCE)
                        .build());
    }

    @Override
    public void close() throws IOException {
        kill();
        proxy.close();
    }
}
