package io.gangway.jta;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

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
}
