package io.gangway.cluster;

import java.io.File;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/**
 * Stands between a node and those who connect to it, and holds back the bytes of the processes that it is told to, as a
 * network does that drops packets. Thread-safe.
 */
final class Proxy implements AutoCloseable {
    private final ServerSocket listener;
    private final int targetPort;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile Set<Long> heldBack = Set.of();

    Proxy(String address, String target) throws IOException {
        listener = Ports.listen(Ports.portOf(address));
        targetPort = Ports.portOf(target);
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                threads.submit(() -> serve(client));
            }
        });
    }

    void holdBack(Set<Long> processes) {
        heldBack = processes;
    }

    private Void serve(Socket client) throws IOException, InterruptedException {
        try (client;
                Socket server = new Socket(listener.getInetAddress(), targetPort)) {
            sockets.addAll(List.of(client, server));
            long process = processAt(client.getPort());
            threads.submit(() -> pump(server, client, process));
            return pump(client, server, process);
        } finally {
            sockets.removeIf(Socket::isClosed);
        }
    }

    private Void pump(Socket from, Socket to, long process) throws IOException, InterruptedException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] bytes = new byte[64 << 10];
            for (int count; (count = from.getInputStream().read(bytes)) > 0; ) {
                while (heldBack.contains(process)) {
                    Thread.sleep(10);
                }
                to.getOutputStream().write(bytes, 0, count);
            }
            return null;
        }
    }

    /** Returns the child of this JVM that has connected from a port, or 0. */
    private long processAt(int port) throws IOException {
        Set<String> links = new HashSet<>();
        for (String table : List.of("/proc/net/tcp", "/proc/net/tcp6")) {
            for (String line : Files.exists(Path.of(table)) ? Files.readAllLines(Path.of(table)) : List.<String>of()) {
                String[] row = line.strip().split(" +");
                if (row[1].endsWith(":%04X".formatted(port))
                        && row[2].endsWith(":%04X".formatted(listener.getLocalPort()))) {
                    links.add("socket:[" + row[9] + "]");
                }
            }
        }
        return ProcessHandle.current()
                .children()
                .mapToLong(ProcessHandle::pid)
                .filter(child -> hasOpen(child, links))
                .findAny()
                .orElse(0);
    }

    private static boolean hasOpen(long process, Set<String> links) {
        File[] descriptors = new File("/proc/" + process + "/fd").listFiles();
        return descriptors != null
                && Stream.of(descriptors).anyMatch(descriptor -> {
                    try {
                        return links.contains(
                                Files.readSymbolicLink(descriptor.toPath()).toString());
                    } catch (IOException closedMeanwhile) {
                        return false;
                    }
                });
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
