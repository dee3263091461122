package io.gangway.jmh.benchmarks;

import org.openjdk.jmh.annotations.Benchmark;

/** Durable commits that each overwrite one key, chosen uniformly. */
public class CommitBenchmark extends EngineBenchmark {
    @Benchmark
    public void commit(Client client) throws Exception {
        client.of(database).put(data.randomKey(), data.randomValue());
    }
}
