package io.gangway.jmh.measure;

import io.gangway.jmh.report.Results.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Option;

/** One JMH benchmark of Gangway alone, for each value of a parameter, at several thread counts. */
public final class Sweep extends Throughput {
    private final String method;
    private final String parameter;

    @Option(names = "--values", split = ",", description = "What to compare.")
    private List<String> values;

    @Option(names = "--threads", split = ",", description = "The thread counts.")
    private List<Integer> threadCounts;

    public Sweep(String method, String parameter, Enum<?>[] values, Integer... threadCounts) {
        this.method = method;
        this.parameter = parameter;
        this.values = Arrays.stream(values)
                .map(value -> value.name().toLowerCase(Locale.ROOT))
                .toList();
        this.threadCounts = List.of(threadCounts);
        warmup = 2;
        seconds = 2;
    }

    @Override
    protected List<Trial> trials() {
        List<Trial> trials = new ArrayList<>();
        for (int threads : threadCounts) {
            for (String value : values) {
                Map<String, String> parameters = Map.of(parameter, value.toUpperCase(Locale.ROOT));
                trials.add(
                        new Trial(new Row(threads(threads), value), () -> fork(method, threads, warmup, parameters)));
            }
        }
        return trials;
    }
}
