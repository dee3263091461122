package io.gangway.jmh.measure;

import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.report.Results.Row;
import io.gangway.jmh.ycsb.CoreWorkloads;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** YCSB's workloads on several engines. */
public final class Ycsb extends Throughput {
    @Option(names = "--engines", split = ",", description = "The engines.")
    private List<String> engines = List.of("gangway", "rocksdb");

    @Option(names = "--workloads", split = ",", description = "The workloads.")
    private List<CoreWorkloads> workloads = List.of(CoreWorkloads.values());

    @Option(names = "--threads", description = "The clients.")
    private int threads = 16;

    @Option(names = "--records", description = "The records in the store, of about 1.2 KB each.")
    private long records = 100_000;

    @Override
    protected List<Trial> trials() {
        return workloads.stream()
                .flatMap(workload -> engines.stream().map(Engine::named).map(engine -> trial(workload, engine)))
                .toList();
    }

    private Trial trial(CoreWorkloads workload, Engine engine) {
        return new Trial(new Row(workload.name(), engine.toString()), () -> {
            CoreWorkloads.template(workspace(), engine, records);
            Map<String, String> parameters =
                    Map.of("engine", "" + engine, "keys", "" + records, "workload", "" + workload);
            return fork("ycsb", threads, warmup, parameters);
        });
    }
}
