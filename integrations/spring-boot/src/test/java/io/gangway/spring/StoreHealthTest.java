package io.gangway.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.DiskFullException;
import io.gangway.Options;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.io.Clock;
import io.gangway.io.Concurrently;
import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.springframework.boot.actuate.health.Status;

class StoreHealthTest {
    @Test
    void aFullDiskTakesTheStoreOutOfServiceUntilThereIsRoom() {
        SimulatedDisk disk = new SimulatedDisk();
        Environment environment = new Environment(disk, Clock.SYSTEM, true);
        try (Store store = TestStores.open(Path.of("/store"), Options.builder().build(), environment)) {
            Table<byte[], byte[]> table = store.table("t");
            Runnable put = () -> store.put(table, new byte[1], new byte[4 << 20]);
            StoreHealth health = new StoreHealth(store);
            disk.leaveFree(0);

            assertThatThrownBy(put::run).isInstanceOf(DiskFullException.class);
            assertThat(health.health().getStatus()).isEqualTo(Status.OUT_OF_SERVICE);
            assertThat(health.health().getDetails()).containsEntry("diskFull", true);

            disk.unlimitSpace();
            put.run();
            Concurrently.awaitThat(() -> health.health().getStatus().equals(Status.UP));
        }
    }
}
