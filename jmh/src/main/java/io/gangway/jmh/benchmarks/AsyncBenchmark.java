package io.gangway.jmh.benchmarks;

import io.gangway.Transaction;
import io.gangway.jmh.engines.GangwayDatabase;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** As {@link CommitBenchmark}, through {@code commitAsync}, which only Gangway has: pass {@code -p engine=gangway}. */
public class AsyncBenchmark extends EngineBenchmark {
    /** The commits that a thread has under way. */
    @State(Scope.Thread)
    public static class Pipeline {
        @Param("1000")
        public int inFlight;

        final Queue<CompletableFuture<Void>> commits = new ArrayDeque<>();

        @TearDown
        public void drain() {
            commits.forEach(CompletableFuture::join);
        }
    }

    @Benchmark
    public void commitAsync(Pipeline pipeline) {
        if (pipeline.commits.size() == pipeline.inFlight) {
            pipeline.commits.remove().join();
        }
        GangwayDatabase gangway = (GangwayDatabase) database;
        try (Transaction tx = gangway.store().begin()) {
            tx.put(gangway.table(), data.randomKey(), data.randomValue());
            pipeline.commits.add(tx.commitAsync());
        }
    }
}
