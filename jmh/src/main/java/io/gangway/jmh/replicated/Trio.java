package io.gangway.jmh.replicated;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Three {@link NodeProcess}es on 127.0.0.1, with the flags of this JVM. One thread. */
final class Trio implements AutoCloseable {
    static final int SIZE = 3;

    /** What a node's threads have done since the last report. */
    record Report(long commits, double medianMillis, double p99Millis, double longestPauseMillis) {}

    private final String engine;
    private final Path home;
    private final List<String> addresses = new ArrayList<>();
    private final Map<Integer, Process> running = new HashMap<>();

    Trio(String engine, Path home) throws IOException {
        this.engine = engine;
        this.home = home;
        while (addresses.size() < SIZE) {
            try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                addresses.add("127.0.0.1:" + free.getLocalPort());
            }
        }
    }

    /** Starts all, and returns when they are ready. */
    Trio start(String... more) throws IOException {
        for (int node = 0; node < SIZE; node++) {
            start(node, more);
            if (engine.startsWith("je")) {
                // The first of its nodes must be the master before the others come.
                ask(node, "leads");
            }
        }
        for (int node = 0; node < SIZE; node++) {
            ask(node, "leads");
        }
        return this;
    }

    void start(int node, String... more) throws IOException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), NodeProcess.class.getName()));
        command.addAll(List.of(engine, directoryOf(node).toString(), addresses.get(node), String.join(",", addresses)));
        command.addAll(List.of(more));
        running.put(
                node,
                new ProcessBuilder(command)
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start());
    }

    Path directoryOf(int node) {
        return home.resolve("node-" + node);
    }

    long[] ask(int node, String order) throws IOException {
        Process process = Objects.requireNonNull(running.get(node));
        process.outputWriter().write(order + "\n");
        process.outputWriter().flush();
        for (String line; (line = process.inputReader().readLine()) != null; ) {
            if (line.startsWith(NodeProcess.ANSWER)) {
                return Stream.of(line.substring(NodeProcess.ANSWER.length()).split(" "))
                        .mapToLong(Long::parseLong)
                        .toArray();
            }
        }
        throw new IOException("Node " + node + " has ended");
    }

    Report report(int node) throws IOException {
        long[] numbers = ask(node, "report");
        return new Report(numbers[0], numbers[1] / 1e3, numbers[2] / 1e3, numbers[3] / 1e3);
    }

    int leader() throws IOException {
        while (true) {
            for (int node : running.keySet()) {
                if (ask(node, "leads")[0] == 1) {
                    return node;
                }
            }
        }
    }

    void kill(int node) {
        Objects.requireNonNull(running.remove(node)).destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        List.copyOf(running.keySet()).forEach(this::kill);
    }
}
