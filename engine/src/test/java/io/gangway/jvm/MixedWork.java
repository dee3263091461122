package io.gangway.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Isolation;
import io.gangway.Options;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.SnapshotExpiredException;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Transaction;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Seeded work on several stores until it is killed: transactions of every size up to refusal, prepares, asynchronous
 * commits and leaks. It prints each acknowledgement, and any failure. With no seed, it audits the stores instead.
 *
 * <p>Each writer has one table in each store. A commit replaces all of it with rows of one version, and a row -1 that
 * holds the version.
 */
final class MixedWork {
    static final int STORES = 4;
    static final int WRITERS = 3;

    private final List<Store> stores = new ArrayList<>();

    private MixedWork(Path directory, boolean readOnly) {
        for (int i = 0; i < STORES; i++) {
            stores.add(Store.open(
                    directory.resolve("store" + i),
                    Options.builder().readOnly(readOnly).build()));
        }
    }

    public static void main(String[] arguments) {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            System.out.println("failed " + failure);
            Runtime.getRuntime().halt(1);
        });
        Path directory = Path.of(arguments[0]);
        if (arguments.length == 1) {
            new MixedWork(directory, true).audit();
            return;
        }
        MixedWork work = new MixedWork(directory, false);
        work.stores.forEach(store -> store.prepared().forEach(PreparedTransaction::commit));
        SplittableRandom seeds = new SplittableRandom(Long.parseLong(arguments[1]));
        for (int i = 0; i < WRITERS; i++) {
            int writer = i;
            SplittableRandom random = seeds.split();
            new Thread(() -> work.write(writer, random)).start();
        }
    }

    private void write(int writer, SplittableRandom random) {
        while (true) {
            int number = random.nextInt(STORES);
            Store store = stores.get(number);
            Table<Integer, byte[]> table = tableOf(store, writer);
            try {
                leak(store, table);
                long version = versionOf(store, table) + 1;
                String outcome = replace(store, table, version, random);
                System.out.println(number + "/" + writer + " " + version + " " + outcome);
            } catch (SnapshotExpiredException | IllegalArgumentException e) {
                // Other writers may leave no room even to start, or to prepare.
                assertThat(e).hasMessageMatching(".*(-Xmx|take a new one)");
            }
        }
    }

    private static void leak(Store store, Table<Integer, byte[]> table) {
        for (int i = 0; i < 100; i++) {
            store.scan(table, Range.from(i)).next();
        }
        store.snapshot().scan(table, Range.all()).next();
    }

    private static String replace(Store store, Table<Integer, byte[]> table, long version, SplittableRandom random) {
        long wantedBytes = 1L << random.nextInt(6, 27);
        byte[] value = new byte[1 << random.nextInt(3, 21)];
        ByteBuffer.wrap(value).putLong(version);
        try (Transaction tx = store.begin(random.nextBoolean() ? Isolation.SERIALIZABLE : Isolation.SNAPSHOT)) {
            tx.deleteRange(table, Range.all());
            tx.put(table, -1, Arrays.copyOf(value, Long.BYTES));
            int rows = 0;
            String outcome = "whole";
            try {
                for (; (long) rows * (value.length + 20) < wantedBytes; rows++) {
                    tx.put(table, rows, value);
                }
            } catch (IllegalArgumentException refused) {
                outcome = "refused";
            }
            switch (outcome.equals("whole") ? random.nextInt(6) : 2) {
                case 0 -> tx.prepare(Codecs.STRING.encode(table.name())).commit();
                case 1 -> tx.commitAsync().join();
                default -> tx.commit();
            }
            return rows + " " + outcome;
        }
    }

    private void audit() {
        for (int number = 0; number < STORES; number++) {
            Store store = stores.get(number);
            for (int writer = 0; writer < WRITERS; writer++) {
                if (store.tableNames().contains("writer" + writer)) {
                    Table<Integer, byte[]> table = tableOf(store, writer);
                    long version = versionOf(store, table);
                    long rows = store.scan(table, Range.from(0)).stream()
                            .filter(row -> assertVersion(row.getValue(), version))
                            .count();
                    System.out.println(number + "/" + writer + " " + version + " " + rows + " found");
                }
            }
            store.verify();
        }
    }

    private static boolean assertVersion(byte[] value, long version) {
        if (ByteBuffer.wrap(value).getLong() != version) {
            throw new AssertionError("A row is not of version " + version);
        }
        return true;
    }

    private static long versionOf(Store store, Table<Integer, byte[]> table) {
        return ByteBuffer.wrap(store.getOrDefault(table, -1, new byte[Long.BYTES]))
                .getLong();
    }

    private static Table<Integer, byte[]> tableOf(Store store, int writer) {
        return store.table("writer" + writer, Codecs.INT, Codecs.BYTES);
    }
}
