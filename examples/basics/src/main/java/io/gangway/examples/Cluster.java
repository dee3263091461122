package io.gangway.examples;

import io.gangway.cluster.ClusterOptions;
import io.gangway.cluster.Node;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The bank on three nodes, each a process with tellers of its own. The leader is killed and comes back. Then an audit.
 */
public final class Cluster {
    private static final int NODES = 3;
    private static final int TELLERS = 8;
    private static final String ANSWER = "answer ";

    private final Path home;
    private final List<String> addresses = new ArrayList<>();
    private final Map<Integer, Child> running = new TreeMap<>();

    /** The transfers that each teller was told had succeeded. The node that comes back has new tellers. */
    private final long[] acknowledged = new long[(NODES + 1) * TELLERS];

    private Cluster(Path home) {
        this.home = home;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        System.exit(run(Path.of(args[0]), Duration.ofSeconds(4)) ? 0 : 1);
    }

    static boolean run(Path home, Duration phase) throws IOException, InterruptedException {
        Cluster cluster = new Cluster(home);
        try {
            return cluster.show(phase);
        } finally {
            cluster.running.values().forEach(Child::close);
        }
    }

    private boolean show(Duration phase) throws IOException, InterruptedException {
        chooseAddresses();
        System.out.println("Starting nodes at " + addresses + "...");
        for (int node = 0; node < NODES; node++) {
            start(node);
        }
        ask(0, "open");
        for (int node = 0; node < NODES; node++) {
            ask(node, "serve " + node * TELLERS);
        }
        watch("All three nodes", phase);

        int leader = addresses.indexOf(ask(0, "leader"));
        count();
        Objects.requireNonNull(running.remove(leader)).close();
        System.out.println("Killed the leader, " + addresses.get(leader));
        watch("The other two", phase);

        start(leader);
        ask(leader, "serve " + NODES * TELLERS);
        System.out.println("It is back, and the leader is " + ask(leader, "leader"));
        watch("All three again", phase);
        return audit();
    }

    private void chooseAddresses() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket a = new ServerSocket(0, 1, loopback);
                ServerSocket b = new ServerSocket(0, 1, loopback);
                ServerSocket c = new ServerSocket(0, 1, loopback)) {
            Stream.of(a, b, c).forEach(free -> addresses.add("127.0.0.1:" + free.getLocalPort()));
        }
    }

    private void start(int node) throws IOException {
        running.put(
                node,
                new Child(
                        Branch.class,
                        home.resolve("node-" + node).toString(),
                        addresses.get(node),
                        String.join(",", addresses)));
    }

    private String ask(int node, String question) throws IOException {
        return Objects.requireNonNull(running.get(node)).ask(question, ANSWER);
    }

    private long count() throws IOException {
        for (int node : running.keySet()) {
            long[] counts = numbersIn(ask(node, "count"));
            Arrays.setAll(acknowledged, teller -> Math.max(acknowledged[teller], counts[teller]));
        }
        return Arrays.stream(acknowledged).sum();
    }

    private void watch(String who, Duration phase) throws IOException, InterruptedException {
        long before = count();
        long start = System.nanoTime();
        do {
            Thread.sleep(phase.toMillis());
        } while (count() == before);
        System.out.printf(
                "%s made %,d transfers in %.1f s%n", who, count() - before, (System.nanoTime() - start) / 1e9);
    }

    private boolean audit() throws IOException {
        System.out.printf("%,d transfers were reported as committed%n", count());
        boolean passed = true;
        for (int node : running.keySet()) {
            long[] found = numbersIn(ask(node, "audit " + textOf(Arrays.stream(acknowledged))));
            System.out.printf(
                    "At %s, %,d of them are lost, and %,d balances disagree with the journal%n",
                    addresses.get(node), found[0], found[1]);
            passed &= found[0] == 0 && found[1] == 0;
        }
        System.out.println(passed ? "Audit passed" : "AUDIT FAILED");
        return passed;
    }

    private static long[] numbersIn(String text) {
        return Arrays.stream(text.split(",")).mapToLong(Long::parseLong).toArray();
    }

    private static String textOf(LongStream numbers) {
        return numbers.mapToObj(Long::toString).collect(Collectors.joining(","));
    }

    /** A child process: one branch of the bank, on one node. It does as its parent says, and ends with it. */
    public static final class Branch {
        private Branch() {}

        public static void main(String[] args) throws IOException {
            Bank.Tellers.haltOnFailure();
            Logger.getLogger("").setLevel(Level.SEVERE);
            Node node = Node.open(
                    Path.of(args[0]),
                    ClusterOptions.builder(args[1], List.of(args[2].split(",")))
                            .timeout(Duration.ofMinutes(1))
                            .build());
            // From here on it is a store like any other, and the ledger is that of the bank on one machine.
            Ledger ledger = new Ledger(node.store());
            AtomicLongArray acknowledged = new AtomicLongArray((NODES + 1) * TELLERS);
            BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            for (String line = orders.readLine(); line != null; line = orders.readLine()) {
                System.out.println(ANSWER + answer(line.split(" ", 2), node, ledger, acknowledged));
            }
            Runtime.getRuntime().halt(1);
        }

        private static String answer(String[] order, Node node, Ledger ledger, AtomicLongArray acknowledged) {
            switch (order[0]) {
                case "open" -> ledger.openAccounts();
                case "serve" -> Bank.Tellers.start(ledger, Integer.parseInt(order[1]), TELLERS, acknowledged);
                case "count" -> {
                    return textOf(IntStream.range(0, acknowledged.length()).mapToLong(acknowledged::get));
                }
                case "audit" -> {
                    Ledger.Audit audit = ledger.audit(numbersIn(order[1]));
                    return audit.lostTransfers() + "," + audit.wrongBalances();
                }
                default -> {
                    while (node.awaitReady(Duration.ofMinutes(1))) {
                        Optional<String> leader = node.leader();
                        if (leader.isPresent()) {
                            return leader.get();
                        }
                    }
                }
            }
            return "";
        }
    }
}
