package io.gangway.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Store;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BankTest {
    @TempDir
    Path directory;

    @Test
    void theBooksAreSoundAfterAKill() throws Exception {
        Ledger.Audit audit = Bank.run(directory, Duration.ofMillis(500));
        assertThat(audit.transfers()).isPositive();
        assertThat(audit.passed()).isTrue();
    }

    @Test
    void theAuditFindsALostTransferAndHalfOfOne() {
        try (Store store = Store.open(directory)) {
            Ledger ledger = new Ledger(store);
            ledger.openAccounts();
            assertThat(ledger.transfer(0, 0, 1, 2, 10)).isTrue();
            assertThat(ledger.transfer(0, 1, 1, 2, Ledger.OPENING_BALANCE)).isFalse();
            assertThat(ledger.audit(new long[] {1}).passed()).isTrue();

            assertThat(ledger.audit(new long[] {2}).lostTransfers()).isOne();
            store.put(ledger.balances, 2, Ledger.OPENING_BALANCE);
            assertThat(ledger.audit(new long[] {1}).wrongBalances()).isOne();
        }
    }
}
