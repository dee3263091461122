package io.gangway.jmh.benchmarks;

import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.engines.Settings;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import org.openjdk.jmh.annotations.Benchmark;

/** Serializable, durable transactions on a few keys. A value's first eight bytes are a balance, audited at the end. */
public class ContentionBenchmark extends EngineBenchmark {
    private static final int ACCOUNTS = 128;

    private final LongAdder increments = new LongAdder();
    private long openingTotal;

    @Override
    Settings.Goal goal() {
        return Settings.Goal.TRANSACTIONS;
    }

    @Override
    void prepare() throws Exception {
        super.prepare();
        openingTotal = total();
    }

    @Override
    void check() throws Exception {
        long error = total() - openingTotal - increments.sum();
        if (error != 0) {
            throw new IllegalStateException("The balances are off by " + error);
        }
    }

    @Benchmark
    public void increment(Client client) throws Exception {
        client.of(database).update(new byte[][] {Dataset.key(0)}, values -> new byte[][] {plus(values[0], 1)});
        increments.increment();
    }

    @Benchmark
    public void transfer(Client client) throws Exception {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        int one = random.nextInt(ACCOUNTS);
        int other = (one + random.nextInt(1, ACCOUNTS)) % ACCOUNTS;
        long amount = random.nextLong(1, 100);
        byte[][] accounts = {Dataset.key(Math.min(one, other)), Dataset.key(Math.max(one, other))};
        client.of(database).update(accounts, values ->
                new byte[][] {plus(values[0], -amount), plus(values[1], amount)});
    }

    private static byte[] plus(byte[] value, long amount) {
        ByteBuffer copy = ByteBuffer.wrap(value.clone());
        return copy.putLong(0, copy.getLong(0) + amount).array();
    }

    private long total() throws Exception {
        var session = database.session();
        long total = 0;
        for (int account = 0; account < ACCOUNTS; account++) {
            byte[] value = Objects.requireNonNull(session.get(Dataset.key(account)), "Too few keys for the accounts");
            total += ByteBuffer.wrap(value).getLong();
        }
        return total;
    }
}
