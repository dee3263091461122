package io.gangway.jta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import jakarta.transaction.Synchronization;
import java.util.List;
import org.junit.jupiter.api.Test;

class NarayanaTest extends TransactionsContract {
    @Override
    Product product() {
        return Product.NARAYANA;
    }

    @Test
    void aBlankNameIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> Narayana.register(rig.store, " "));
    }

    @Test
    void aFirstUseMayComeFromAnInterposedSynchronization() throws Exception {
        for (String key : List.of("flushed", "flushed later")) {
            rig.manager.begin();
            rig.insert(key);
            new TransactionSynchronizationRegistryImple().registerInterposedSynchronization(new Synchronization() {
                @Override
                public void beforeCompletion() {
                    rig.access.put(rig.table, key, 1L);
                    rig.access.put(rig.table, key, rig.access.get(rig.table, key) + 1);
                }

                @Override
                public void afterCompletion(int status) {}
            });

            rig.manager.commit();

            assertThat(rig.store.get(rig.table, key)).isEqualTo(2);
        }
    }
}
