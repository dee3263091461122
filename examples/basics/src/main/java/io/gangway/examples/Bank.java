package io.gangway.examples;

import io.gangway.Stats;
import io.gangway.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLongArray;

/** 64 tellers make transfers in a child process, which is killed in mid-flight. Then the books are audited. */
public final class Bank {
    private static final int TELLERS = 64;

    /** Starts a line of milliseconds, commits, flushes, and each teller's acknowledged transfers. */
    private static final String PROGRESS = "progress ";

    private Bank() {}

    public static void main(String[] args) throws IOException {
        System.exit(run(Path.of(args[0]), Duration.ofSeconds(8)).passed() ? 0 : 1);
    }

    static Ledger.Audit run(Path directory, Duration duration) throws IOException {
        try (Store store = Store.open(directory)) {
            new Ledger(store).openAccounts();
        }

        System.out.printf("%d threads are making transfers among %,d accounts...%n", TELLERS, Ledger.ACCOUNTS);
        long[] progress;
        try (Child child = new Child(Tellers.class, directory.toString())) {
            do {
                progress = Arrays.stream(child.await(PROGRESS).split(" "))
                        .mapToLong(Long::parseLong)
                        .toArray();
            } while (progress[0] < duration.toMillis() || progress[1] == 0);
        }
        long[] acknowledged = Arrays.copyOfRange(progress, 3, progress.length);
        System.out.printf(
                "Killed the process after %.1f s: %,d commits/s, %.1f commits per flush%n",
                progress[0] / 1000.0, progress[1] * 1000 / progress[0], progress[1] / (double) progress[2]);

        try (Store store = Store.open(directory)) {
            store.verify();
            Ledger.Audit audit = new Ledger(store).audit(acknowledged);
            System.out.printf(
                    "Reopened: %,d transfers in the journal; of %,d reported as committed, %,d are lost%n",
                    audit.transfers(), Arrays.stream(acknowledged).sum(), audit.lostTransfers());
            System.out.printf(
                    "The accounts hold %,d of the opening %,d; %,d balances disagree with the journal%n",
                    audit.total(), Ledger.ACCOUNTS * Ledger.OPENING_BALANCE, audit.wrongBalances());
            System.out.println(audit.passed() ? "Audit passed" : "AUDIT FAILED");
            return audit;
        }
    }

    /** The child process. */
    public static final class Tellers {
        private Tellers() {}

        public static void main(String[] args) throws InterruptedException {
            haltOnFailure();
            Store store = Store.open(Path.of(args[0]));
            Ledger ledger = new Ledger(store);
            AtomicLongArray acknowledged = new AtomicLongArray(TELLERS);
            long start = System.nanoTime();
            start(ledger, 0, TELLERS, acknowledged);
            // Printing fails once the parent is gone.
            while (!System.out.checkError()) {
                Thread.sleep(20);
                Stats stats = store.stats();
                StringBuilder line = new StringBuilder(PROGRESS).append((System.nanoTime() - start) / 1_000_000);
                line.append(' ').append(stats.commits()).append(' ').append(stats.logFlushes());
                for (int teller = 0; teller < TELLERS; teller++) {
                    line.append(' ').append(acknowledged.get(teller));
                }
                System.out.println(line);
            }
        }

        static void haltOnFailure() {
            Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
                failure.printStackTrace(System.err);
                Runtime.getRuntime().halt(1);
            });
        }

        static void start(Ledger ledger, int first, int count, AtomicLongArray acknowledged) {
            for (int i = first; i < first + count; i++) {
                int teller = i;
                Thread thread = new Thread(() -> serve(ledger, teller, acknowledged));
                thread.setDaemon(true);
                thread.start();
            }
        }

        private static void serve(Ledger ledger, int teller, AtomicLongArray acknowledged) {
            ThreadLocalRandom random = ThreadLocalRandom.current();
            while (true) {
                int payer = random.nextInt(Ledger.ACCOUNTS);
                int payee = random.nextInt(Ledger.ACCOUNTS);
                if (ledger.transfer(teller, acknowledged.get(teller), payer, payee, random.nextLong(1, 100))) {
                    acknowledged.incrementAndGet(teller);
                }
            }
        }
    }
}
