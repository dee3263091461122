package io.gangway;

import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TupleTest {
    @Test
    void eachTypeHasAGetter() {
        UUID id = new UUID(1, 2);
        Tuple tuple = Tuple.of(true, new byte[] {7}, Instant.EPOCH, id);
        tuple.getBytes(1)[0] = 0;

        assertThat(tuple.getBoolean(0)).isTrue();
        assertThat(tuple.getBytes(1)).containsExactly(7);
        assertThat(tuple.getInstant(2)).isEqualTo(Instant.EPOCH);
        assertThat(tuple.getUuid(3)).isEqualTo(id);
        assertThatThrownBy(() -> tuple.getBytes(0)).isInstanceOf(ClassCastException.class);
    }

    static List<List<?>> ascendingParts() {
        return List.of(
                List.of("", "\0", "\0\0", "\0\1", "\1", "a", "a\0", "a\0b", "a\1", "ab", "\uffff", "\ud83d\ude00"),
                List.of(Long.MIN_VALUE, -65536L, -256L, -255L, -1L, 0L, 1L, 255L, 256L, Long.MAX_VALUE),
                List.of(bytes(), bytes(0), bytes(0, 0), bytes(0, 1), bytes(0, 255), bytes(1), bytes(255, 0)),
                List.of(new UUID(0, 0), new UUID(0, -1), new UUID(-1, 0)),
                List.of(Instant.MIN, Instant.EPOCH.minusNanos(1), Instant.EPOCH, Instant.ofEpochSecond(1), Instant.MAX),
                List.of(false, true));
    }

    @ParameterizedTest
    @MethodSource("ascendingParts")
    void tuplesSortPartByPartAndShorterOnesFirst(List<?> parts) {
        List<Tuple> tuples = new ArrayList<>(List.of(Tuple.of()));
        for (Object first : parts) {
            tuples.add(Tuple.of(first));
            parts.forEach(second -> tuples.add(Tuple.of(first, second)));
        }
        assertThat(tuples).isSorted().doesNotHaveDuplicates();
        CodecsTest.assertAscending(Codecs.TUPLE, tuples);
    }

    @Test
    void noPartsEncodingIsAPrefixOfAnothers() {
        List<byte[]> encodings = ascendingParts().stream()
                .flatMap(List::stream)
                .map(part -> Codecs.TUPLE.encode(Tuple.of(part)))
                .toList();
        for (byte[] prefix : encodings) {
            assertThat(encodings)
                    .filteredOn(other -> other.length >= prefix.length)
                    .filteredOn(other -> Arrays.equals(prefix, Arrays.copyOf(other, prefix.length)))
                    .hasSize(1);
        }
    }

    @ParameterizedTest
    @MethodSource("ascendingParts")
    void partsComeBackAsTheyWentIn(List<?> parts) {
        Tuple decoded = Codecs.TUPLE.decode(Codecs.TUPLE.encode(Tuple.of(parts.toArray())));
        assertThat(decoded.size()).isEqualTo(parts.size());
        for (int i = 0; i < parts.size(); i++) {
            assertThat(decoded.get(i)).isEqualTo(parts.get(i));
        }
    }

    @Test
    void anIntegerBecomesALong() {
        assertThat(Tuple.of("a", 7)).isEqualTo(Tuple.of("a", 7L)).hasSameHashCodeAs(Tuple.of("a", 7L));
        assertThat(Tuple.of("a", 7).getLong(1)).isEqualTo(7);
        assertThat(Tuple.of("a", 7).getString(0)).isEqualTo("a");
    }

    @Test
    void aTupleSharesNoArrayWithItsUser() {
        byte[] part = bytes(1);
        Tuple tuple = Tuple.of((Object) part);
        part[0] = 2;
        ((byte[]) tuple.get(0))[0] = 3;
        Arrays.fill(Codecs.TUPLE.encode(tuple), (byte) 4);
        assertThat(tuple).isEqualTo(Tuple.of((Object) bytes(1)));
        assertThat(tuple.get(0)).isEqualTo(bytes(1));
    }

    @Test
    void badPartsAreRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> Tuple.of(1.5)).withMessageContaining("Double");
        assertThatIllegalArgumentException().isThrownBy(() -> Tuple.of("\ud800"));
        assertThatNullPointerException().isThrownBy(() -> Tuple.of("a", null));
        assertThatThrownBy(() -> Tuple.of("a").get(1)).isInstanceOf(IndexOutOfBoundsException.class);
    }
}
