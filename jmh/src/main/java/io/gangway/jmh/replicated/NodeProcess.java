package io.gangway.jmh.replicated;

import io.gangway.jmh.data.Dataset;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/**
 * One node in a JVM of its own. It answers each line of its input with one of numbers, and ends with that input.
 *
 * <pre>
 * leads                     1 or 0
 * put|increment THREADS     starts so many threads, which commit without pause
 * report                    since the last: commits, the median and the 99th percentile, and the longest pause, in µs
 * </pre>
 */
public final class NodeProcess {
    static final String ANSWER = "answer ";

    private static final Dataset DATA = new Dataset(100_000);

    private final Replicated node;
    private final Recorder micros = new Recorder(3);
    private final AtomicLong lastCommitNanos = new AtomicLong();
    private final AtomicLong longestPauseNanos = new AtomicLong();

    private NodeProcess(Replicated node) {
        this.node = node;
    }

    /** Takes the engine, the directory, the node's address, the members, and perhaps a seed. */
    public static void main(String[] args) throws IOException {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace(System.err);
            Runtime.getRuntime().halt(1);
        });
        Path directory = Path.of(args[1]);
        List<String> members = List.of(args[3].split(","));
        NodeProcess process = new NodeProcess(
                args[0].startsWith("je")
                        ? new JeNode(directory, args[2], members, args[0].equals("je"))
                        : GangwayNode.open(directory, args[2], members, args.length > 4 ? Path.of(args[4]) : null));
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = orders.readLine(); line != null; line = orders.readLine()) {
            System.out.println(ANSWER + process.answer(line.split(" ", 2)));
        }
        Runtime.getRuntime().halt(0);
    }

    private String answer(String[] order) {
        return switch (order[0]) {
            case "leads" -> node.leads() ? "1" : "0";
            case "put" -> start(order[1], () -> node.put(DATA.randomKey(), DATA.randomValue()));
            case "increment" -> start(order[1], node::increment);
            default -> report();
        };
    }

    private String start(String threads, Runnable commit) {
        lastCommitNanos.set(System.nanoTime());
        for (int i = 0; i < Integer.parseInt(threads); i++) {
            new Thread(() -> {
                        while (true) {
                            long began = System.nanoTime();
                            commit.run();
                            long now = System.nanoTime();
                            micros.recordValue((now - began) / 1000);
                            longestPauseNanos.accumulateAndGet(now - lastCommitNanos.getAndSet(now), Math::max);
                        }
                    })
                    .start();
        }
        return "0";
    }

    private String report() {
        Histogram since = micros.getIntervalHistogram();
        long pause = Math.max(longestPauseNanos.getAndSet(0), System.nanoTime() - lastCommitNanos.get());
        return since.getTotalCount() + " " + since.getValueAtPercentile(50) + " " + since.getValueAtPercentile(99) + " "
                + pause / 1000;
    }
}
