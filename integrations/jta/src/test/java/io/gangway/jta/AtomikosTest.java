package io.gangway.jta;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.gangway.Store;
import io.gangway.Table;
import io.gangway.WriteAccess;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AtomikosTest extends TransactionsContract {
    @Override
    Product product() {
        return Product.ATOMIKOS;
    }

    @Test
    void aNameThatIsTakenOrTooLongIsRefused() {
        assertThatIllegalStateException().isThrownBy(() -> Atomikos.register(rig.store, "gangway"));
        assertThatIllegalArgumentException().isThrownBy(() -> Atomikos.register(rig.store, "n".repeat(46)));
        Atomikos.register(rig.store, "n".repeat(45)).close();
    }

    @Test
    void anUnregisteredStoreIsAClearError(@TempDir Path directory) throws Exception {
        try (Store store = Store.open(directory)) {
            WriteAccess access = JtaResource.unregistered(store).access(rig.manager);
            Table<byte[], byte[]> table = store.table("any");
            rig.manager.begin();

            assertThatIllegalStateException()
                    .isThrownBy(() -> access.delete(table, new byte[0]))
                    .withMessageContaining("register");

            rig.manager.rollback();
        }
    }
}
