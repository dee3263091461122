package io.gangway.jmh.measure;

import io.gangway.jmh.benchmarks.PacingBenchmark;
import io.gangway.jmh.benchmarks.PacingBenchmark.Sharing;
import io.gangway.jmh.report.Results.Row;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Option;

/** {@link PacingBenchmark} under several pacings, for each way of sharing the disk. */
public final class PacingTable extends Latency {
    @Option(
            names = "--pacings",
            split = ",",
            description = "From adaptive, adaptive-THRESHOLD_MS-RATIO, fixed-MS and none. fixed-0 is slices alone.")
    private List<String> pacings = List.of("adaptive", "fixed-0", "fixed-5");

    @Option(names = "--sharing", split = ",", description = "Who else uses the disk: ${COMPLETION-CANDIDATES}.")
    private List<Sharing> sharings = List.of(Sharing.values());

    public PacingTable() {
        super(1000, 15, 17);
    }

    @Override
    protected List<Trial> trials() {
        return sharings.stream()
                .flatMap(sharing -> pacings.stream().map(pacing -> trial(sharing, pacing)))
                .toList();
    }

    private Trial trial(Sharing sharing, String pacing) {
        Row row = new Row(sharing.name().toLowerCase(Locale.ROOT), pacing);
        return new Trial(row, () -> {
            sharing.template(workspace());
            return run("pacing", row, Map.of("sharing", sharing.name(), "pacing", pacing));
        });
    }
}
