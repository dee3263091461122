package io.gangway.jmh.benchmarks;

import io.gangway.jmh.data.Workspace;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.ycsb.CoreWorkloads;
import io.gangway.jmh.ycsb.YcsbBinding;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import site.ycsb.Workload;

/** One operation of a YCSB workload, from YCSB's own generator. {@code keys} is the number of records. */
@SuppressWarnings("NullAway.Init")
public class YcsbBenchmark extends EngineBenchmark {
    @Param
    public CoreWorkloads workload;

    private Workload generator;

    @Override
    Path template(Workspace workspace) throws Exception {
        return CoreWorkloads.template(workspace, Engine.named(engine), keys);
    }

    @Override
    void prepare() throws Exception {
        super.prepare();
        generator = workload.generator(keys);
    }

    @Benchmark
    public void ycsb(Client client) throws Exception {
        YcsbBinding binding = new YcsbBinding(client.of(database));
        generator.doTransaction(binding, null);
        if (binding.failures() > 0) {
            throw new IllegalStateException("An operation failed, or did not find its record");
        }
    }
}
