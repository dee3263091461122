package io.gangway.jmh.benchmarks;

import io.gangway.jmh.engines.BranchId;
import io.gangway.jmh.engines.Settings;
import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** As {@link CommitBenchmark}, with a durable prepare before each commit. Gangway and JE go through XA. */
public class TwoPhaseBenchmark extends EngineBenchmark {
    /** A thread's source of Xids. */
    @State(Scope.Thread)
    public static class Branches {
        private static final AtomicLong CLIENTS = new AtomicLong();

        final long client = CLIENTS.incrementAndGet();
        long sequence;
    }

    @Override
    Settings.Goal goal() {
        return Settings.Goal.TRANSACTIONS;
    }

    @Benchmark
    public void twoPhase(Client client, Branches branches) throws Exception {
        BranchId xid = new BranchId(branches.client, branches.sequence++);
        client.of(database).putInTwoPhases(xid, data.randomKey(), data.randomValue());
    }
}
