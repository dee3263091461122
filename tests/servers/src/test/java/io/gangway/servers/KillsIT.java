package io.gangway.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Options;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.twophase.ResourceManager;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Orders take stock in Gangway and add a row in PostgreSQL, under Narayana with its default periods, while the service
 * is killed again and again. Run with {@code -Pservers}.
 */
class KillsIT {
    private static final int CLIENTS = 8;
    private static final int STOCK = 1_000_000;

    private final long seed = Long.getLong("seed", System.nanoTime());
    private final Random random = new Random(seed);
    private final Map<String, LongAdder> attempted = new ConcurrentHashMap<>();
    private final Map<String, LongAdder> acknowledged = new ConcurrentHashMap<>();
    private final List<Long> startMillis = new ArrayList<>();
    private Path directory;
    private Postgres database;

    /** How an example is started, and the request that succeeds once it is healthy. */
    private record Example(Path jar, String health, List<String> properties) {}

    @BeforeEach
    void start(@TempDir Path data) throws Exception {
        System.out.println("Seed " + seed);
        directory = Files.createTempDirectory(Path.of("target"), "service").toAbsolutePath();
        database = new Postgres(data);
        database.run("create table orders (item varchar(80), quantity bigint)");
    }

    @AfterEach
    void stop() throws Exception {
        database.close();
    }

    @Test
    void springBoot() throws Exception {
        survive(
                Integer.getInteger("kills", 20),
                new Example(
                        Path.of("../../examples/spring-boot/target/gangway-example-spring-boot-0.2.0.jar"),
                        "/actuator/health",
                        List.of(
                                "server.port=@port@",
                                "spring.profiles.active=postgres",
                                "spring.datasource.url=" + database.url)));
    }

    @Test
    void quarkus() throws Exception {
        survive(
                Integer.getInteger("kills", 6),
                new Example(
                        Path.of("../../examples/quarkus/target/quarkus-app/quarkus-run.jar"),
                        "/items/none",
                        List.of("quarkus.http.port=@port@", "quarkus.datasource.jdbc.url=" + database.url)));
    }

    private void survive(int kills, Example example) throws Exception {
        int leftInDoubt = 0;
        for (int kill = 0; kill < kills; kill++) {
            runUnderLoad(example, "kill" + kill, false);
            leftInDoubt += inDoubt() > 0 ? 1 : 0;
            // This stop comes while Narayana's scans are still at work on what the kill has left.
            if (kill % 3 == 0) {
                runUnderLoad(example, "stop" + kill, true);
            }
        }
        for (int attempt = 0; attempt < 3 && (inDoubt() > 0 || preparedInDatabase() > 0); attempt++) {
            try (Service service = startHealthy(example)) {
                // The store is locked, so only the database shows how far recovery has come.
                for (int second = 0; second < 45 || (second < 200 && preparedInDatabase() > 0); second++) {
                    Thread.sleep(1000);
                }
                assertThat(service.terminate()).isTrue();
            }
        }

        System.out.println(kills + " kills, of which " + leftInDoubt + " left the store in doubt; "
                + acknowledged.values().stream().mapToLong(LongAdder::sum).sum()
                + " orders acknowledged; healthy after at most "
                + Collections.max(startMillis) + " ms");
        assertThat(leftInDoubt).isPositive();
        assertThat(inDoubt() + preparedInDatabase()).isZero();
        audit();
    }

    private Service startHealthy(Example example) throws Exception {
        long began = System.nanoTime();
        Service service = new Service(example.jar, directory, example.properties);
        while (!service.send("GET", example.health)) {
            if (!service.isAlive() || System.nanoTime() - began > TimeUnit.MINUTES.toNanos(1)) {
                service.close();
                throw new AssertionError("The service never became healthy; see " + directory);
            }
            Thread.sleep(100);
        }
        startMillis.add(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began));
        return service;
    }

    /** Each run has items of its own, since those of the last may still be locked. Two clients share each. */
    private void runUnderLoad(Example example, String name, boolean gently) throws Exception {
        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        try (Service service = startHealthy(example)) {
            for (int item = 0; item < CLIENTS / 2; item++) {
                String key = name + "-" + item;
                assertThat(service.send("POST", "/items/" + key + "/deliveries?count=" + STOCK))
                        .isTrue();
                attempted.put(key, new LongAdder());
                acknowledged.put(key, new LongAdder());
                clients.submit(() -> order(service, key));
                clients.submit(() -> order(service, key));
            }
            Thread.sleep(1500 + random.nextInt(2000));
            assertThat(!gently || service.terminate())
                    .as("whether SIGTERM ends the service")
                    .isTrue();
        } finally {
            clients.shutdown();
            assertThat(clients.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        }
    }

    private Void order(Service service, String item) throws InterruptedException {
        while (service.isAlive()) {
            attempted.get(item).increment();
            if (service.send("POST", "/items/" + item + "/orders?count=1")) {
                acknowledged.get(item).increment();
            } else {
                Thread.sleep(100);
            }
        }
        return null;
    }

    private void audit() throws SQLException {
        try (Store store = openStore()) {
            Table<String, Long> stock = store.table("stock", Codecs.STRING, Codecs.LONG);
            for (String item : attempted.keySet()) {
                assertThat(database.run("select count(*) from orders where item = '" + item + "'"))
                        .as(item)
                        .isEqualTo(STOCK - store.get(stock, item))
                        .isBetween(
                                acknowledged.get(item).sum(),
                                attempted.get(item).sum());
            }
        }
    }

    private long preparedInDatabase() throws SQLException {
        return database.run("select count(*) from pg_prepared_xacts");
    }

    private int inDoubt() {
        try (Store store = openStore()) {
            return ResourceManager.of(store).inDoubt().size();
        }
    }

    private Store openStore() {
        return Store.open(
                directory.resolve("shop/store"),
                Options.builder().readOnly(true).build());
    }
}
