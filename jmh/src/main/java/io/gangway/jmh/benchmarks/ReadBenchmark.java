package io.gangway.jmh.benchmarks;

import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.engines.GangwayDatabase;
import io.gangway.jmh.engines.Session;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.infra.Blackhole;

/** Reads at keys chosen uniformly. Every engine hands over its keys and values as byte arrays. */
public class ReadBenchmark extends EngineBenchmark {
    private static final int SCAN_LENGTH = 100;

    /** How far uniform updates fill Gangway's write buffer first. */
    @Param("0")
    public int bufferPercent;

    /** Reads as many entries as the cache can hold, which both warms it and checks the store. */
    @Override
    void prepare() throws Exception {
        if (bufferPercent > 99) {
            throw new IllegalArgumentException("bufferPercent must be below 100, where a checkpoint starts");
        }
        Session session = database.session();
        long cached = Math.min(keys, ((long) cacheMiB << 20) / (Dataset.KEY_BYTES + valueBytes));
        for (long number = 0; number < cached; number++) {
            data.check(number, 0, session.get(Dataset.key(number)));
        }
        while (database instanceof GangwayDatabase gangway
                && 100 * gangway.monitor().bufferFill() < bufferPercent) {
            session.putAll(data.randomBatch(Dataset.BATCH));
        }
    }

    @Override
    void check() {
        if (database instanceof GangwayDatabase gangway) {
            gangway.requireNoCheckpoint();
        }
    }

    @Benchmark
    public byte @Nullable [] get(Client client) throws Exception {
        return client.of(database).get(data.randomKey());
    }

    @Benchmark
    public void scan(Client client, Blackhole blackhole) throws Exception {
        client.of(database).scan(data.randomKey(), SCAN_LENGTH, (key, value) -> {
            blackhole.consume(key);
            blackhole.consume(value);
        });
    }
}
