package io.gangway;

import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CodecsTest {
    @Test
    void longsKeepTheirOrder() {
        assertAscending(Codecs.LONG, List.of(Long.MIN_VALUE, -256L, -1L, 0L, 1L, 255L, 256L, Long.MAX_VALUE));
    }

    @Test
    void intsKeepTheirOrder() {
        assertAscending(Codecs.INT, List.of(Integer.MIN_VALUE, -256, -1, 0, 1, 255, 256, Integer.MAX_VALUE));
    }

    @Test
    void stringsSortByCodePoint() {
        assertAscending(Codecs.STRING, List.of("", "\0", "a", "a\0", "b", "\u00e9", "\ufffd", "\ud83d\ude00"));
    }

    @Test
    void uuidsSortUnsigned() {
        assertAscending(Codecs.UUID, List.of(new UUID(0, 0), new UUID(0, -1), new UUID(1, 0), new UUID(-1, 0)));
    }

    @Test
    void theEncodingsAreFixedByTheFileFormat() {
        assertThat(hex(Codecs.LONG.encode(258L))).isEqualTo("8000000000000102");
        assertThat(hex(Codecs.INT.encode(-2))).isEqualTo("7ffffffe");
        assertThat(hex(Codecs.STRING.encode("a\u00e9"))).isEqualTo("61c3a9");
        assertThat(hex(Codecs.UUID.encode(new UUID(1, 2)))).isEqualTo("00000000000000010000000000000002");
    }

    @ParameterizedTest
    @ValueSource(ints = {0xd800, 0xdbff, 0xdc00, 0xdfff})
    void anUnpairedSurrogateIsRefusedWhereverItStands(int surrogate) {
        String lone = String.valueOf((char) surrogate);
        for (String text : List.of(lone, "a" + lone, lone + "a", "?" + lone, lone + lone)) {
            assertThatIllegalArgumentException().isThrownBy(() -> Codecs.STRING.encode(text));
        }
    }

    @Test
    void bytesThatNoValueEncodesToAreRefused() {
        for (Codec<?> codec : List.of(Codecs.LONG, Codecs.INT, Codecs.UUID, Codecs.STRING, Codecs.TUPLE)) {
            assertThatIllegalArgumentException().isThrownBy(() -> codec.decode(bytes(0xff, 0xfe, 0xfd)));
        }
    }

    @Test
    void aCodecNeedsBothFunctions() {
        assertThatNullPointerException().isThrownBy(() -> Codec.of(null, Codecs.LONG::decode));
        assertThatNullPointerException().isThrownBy(() -> Codec.of(Codecs.LONG::encode, null));
    }

    static <T> void assertAscending(Codec<T> codec, List<T> values) {
        List<byte[]> encoded = values.stream().map(codec::encode).toList();
        assertThat(encoded).isSortedAccordingTo(Arrays::compareUnsigned);
        assertThat(encoded.stream().map(codec::decode).toList()).isEqualTo(values);
    }

    private static String hex(byte[] bytes) {
        return HexFormat.of().formatHex(bytes);
    }
}
