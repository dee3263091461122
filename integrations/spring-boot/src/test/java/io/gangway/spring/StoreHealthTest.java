package io.gangway.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.DiskFullException;
import io.gangway.Options;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.io.Clock;
import io.gangway.io.Environment;
import io.gangway.io.Mounts;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class StoreHealthTest {
    @Test
    void aFullDiskTakesTheStoreOutOfServiceUntilThereIsRoom() throws Exception {
        SimulatedDisk disk = new SimulatedDisk();
        Environment environment = new Environment(disk, Clock.SYSTEM, true);
        try (Store store = TestStores.open(Path.of("/store"), Options.builder().build(), environment)) {
            Table<byte[], byte[]> table = store.table("t");
            Runnable put = () -> store.put(table, new byte[1], new byte[4 << 20]);
            StoreHealth health = new StoreHealth(store, new GangwayProperties(), null);
            disk.leaveFree(0);

            assertThatThrownBy(put::run).isInstanceOf(DiskFullException.class);
            assertThat(health.check().status()).isEqualTo("OUT_OF_SERVICE");
            assertThat(health.check().details()).containsEntry("diskFull", true);

            disk.unlimitSpace();
            put.run();
            while (!health.check().status().equals("UP")) {
                Thread.sleep(10);
            }
        }
    }

    @Test
    void aFailingArchiveOrAnOldBackupDegradesTheStore() throws Exception {
        SimulatedDisk archiveDisk = new SimulatedDisk();
        SteppedClock clock = new SteppedClock();
        Path archive = Path.of("/archive");
        Environment environment =
                new Environment(new Mounts(new SimulatedDisk()).mount(archive, archiveDisk), clock, false);
        try (Store store = TestStores.open(
                Path.of("/store"), Options.builder().archive(archive).build(), environment)) {
            GangwayProperties properties = new GangwayProperties();
            properties.setMaxBackupAge(Duration.ofDays(1));
            StoreHealth health = new StoreHealth(store, properties, null);
            assertThat(health.check().status()).isEqualTo("DEGRADED");
            store.backup(Path.of("/backup"));
            assertThat(health.check().status()).isEqualTo("UP");

            store.table("t");
            clock.advance(Duration.ofMinutes(2));
            assertThat(health.check().status()).isEqualTo("DEGRADED");

            archiveDisk.faults().failEach(call -> true);
            TestStores.step(store);
            assertThat(health.check().details())
                    .containsKey("archiveFailure")
                    .containsEntry("archiveLagMillis", 120_000L);

            archiveDisk.faults().heal();

            TestStores.step(store);
            assertThat(health.check().status()).isEqualTo("UP");
            clock.advance(Duration.ofDays(1));
            assertThat(health.check().status()).isEqualTo("DEGRADED");
        }
    }
}
