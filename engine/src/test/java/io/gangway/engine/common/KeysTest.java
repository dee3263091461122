package io.gangway.engine.common;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class KeysTest {
    @Test
    void aCopyOfAnyLengthChangesOnlyItsOwnBytes() {
        byte[] source = new byte[30];
        for (int i = 0; i < source.length; i++) {
            source[i] = (byte) (i + 1);
        }
        for (int length = 0; length <= 24; length++) {
            byte[] expected = new byte[30];
            byte[] copied = new byte[30];
            System.arraycopy(source, 3, expected, 5, length);

            Keys.copy(source, 3, copied, 5, length);

            assertThat(copied).isEqualTo(expected);
        }
    }
}
