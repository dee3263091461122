package io.gangway.platforms;

import io.gangway.Codecs;
import io.gangway.Options;
import io.gangway.Restore;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.twophase.ResourceManager;
import io.gangway.wal.SyncMethod;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.transaction.xa.XAResource;

/** A short use of most features, with nothing but the store on its class path. It prints what it ran on. */
final class Workout {
    private static final int THREADS = 4;
    private static final int TRANSFERS = 500;
    private static final long ACCOUNTS = 2000;

    private Workout() {}

    public static void main(String[] arguments) throws Exception {
        Path top = Path.of(arguments[0]);
        Options options = Options.builder()
                .writeBufferBytes(128 << 10)
                .syncMethod(SyncMethod.DIRECT)
                .archive(top.resolve("archive"))
                .build();
        try (Store store = Store.open(top.resolve("store"), options)) {
            Table<Long, Long> accounts = accounts(store);
            store.update(tx -> LongStream.range(0, ACCOUNTS).forEach(account -> tx.put(accounts, account, 0L)));
            store.backup(top.resolve("backup"));
            IntStream.range(0, THREADS).parallel().forEach(thread -> transfer(store, new Random(thread)));
            try (Transaction tx = store.begin()) {
                tx.put(accounts, -1L, 0L, Duration.ofDays(1));
                tx.prepare(new byte[1]);
            }
            store.compact();
            ResourceManager.of(store).connect().xaResource().recover(XAResource.TMSTARTRSCAN);
        }
        Restore.of(top.resolve("backup"), top.resolve("archive")).into(top.resolve("restored"));
        if (!audit(top.resolve("store")).equals(audit(top.resolve("restored")))) {
            throw new AssertionError("The restored store differs");
        }
        System.out.println("Sound on " + System.getProperty("os.name") + " " + System.getProperty("os.arch"));
    }

    private static Table<Long, Long> accounts(Store store) {
        return store.table("accounts", Codecs.LONG, Codecs.LONG);
    }

    private static void transfer(Store store, Random random) {
        Table<Long, Long> accounts = accounts(store);
        for (int i = 0; i < TRANSFERS; i++) {
            long from = random.nextLong(ACCOUNTS);
            long to = random.nextLong(ACCOUNTS);
            store.update(tx -> {
                tx.put(accounts, from, tx.get(accounts, from) - 1);
                tx.put(accounts, to, tx.get(accounts, to) + 1);
            });
        }
    }

    private static Map<Long, Long> audit(Path directory) {
        try (Store store = Store.open(directory)) {
            store.verify();
            store.prepared().get(0).commit();
            Map<Long, Long> balances = Map.copyOf(store.asMap(accounts(store)));
            if (balances.size() != ACCOUNTS + 1
                    || balances.values().stream().mapToLong(Long::longValue).sum() != 0) {
                throw new AssertionError("The accounts of " + directory + " do not add up");
            }
            return balances;
        }
    }
}
