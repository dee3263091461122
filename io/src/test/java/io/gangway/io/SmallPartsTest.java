package io.gangway.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SmallPartsTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 64, 512, 4096})
    void aDirectBufferIsAlignedAndMayBeClosedTwice(int alignment) {
        DirectBuffer buffer = new DirectBuffer(1000, alignment);
        assertThat(buffer.capacity()).isEqualTo(1000);
        assertThat(buffer.bytes().alignmentOffset(0, alignment)).isZero();
        buffer.close();
        buffer.close();
    }

    @Test
    void quotedTextCannotForgeALineOrDriveATerminal() {
        assertThat(Text.quote("a\n\033[2J\"é" + (char) 0x202e)).isEqualTo("\"a\\u000a\\u001b[2J\\\"é\\u202e\"");
    }

    @Test
    void bytesAreShownAsTextOrHexAndCutShort() {
        assertThat(Text.bytes(new byte[] {'o', 'k'})).isEqualTo("\"ok\"");
        assertThat(Text.bytes(new byte[] {'o', -1})).isEqualTo("0x6fff");
        assertThat(Text.bytes(new byte[1 << 20])).isEqualTo("0x" + "00".repeat(64) + "...");
    }

    @Test
    void resourcesAllCloseInReverseAndTheFirstFailureWins() {
        List<String> closed = new ArrayList<>();
        Resources resources = new Resources();
        for (String name : List.of("a", "b", "c")) {
            resources.add(() -> {
                closed.add(name);
                throw new IOException(name);
            });
        }
        assertThatIOException()
                .isThrownBy(resources::close)
                .withMessage("c")
                .satisfies(e -> assertThat(e.getSuppressed()).hasSize(2));
        assertThat(closed).containsExactly("c", "b", "a");
    }

    @Test
    void theLongestDurationCannotOverflowADeadline() {
        assertThat(2 * Clock.toNanos(ChronoUnit.FOREVER.getDuration())).isPositive();
    }
}
