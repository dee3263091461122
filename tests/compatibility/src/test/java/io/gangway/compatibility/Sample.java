package io.gangway.compatibility;

import io.gangway.Codec;
import io.gangway.Codecs;
import io.gangway.Tuple;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;

/** Values of a built-in codec in ascending order, each with the bytes that the manual's page on formats gives it. */
record Sample<T>(String name, Codec<T> codec, List<Encoded<T>> values) {
    private static final UUID LOW = UUID.fromString("00112233-4455-6677-8899-aabbccddeeff");
    private static final UUID HIGH = UUID.fromString("ffeeddcc-bbaa-9988-7766-554433221100");

    static final List<Sample<?>> ALL = List.of(
            of("bytes", Codecs.BYTES, is(new byte[0], ""), is(new byte[] {0, 1}, "0001"), is(new byte[] {-1}, "ff")),
            of("string", Codecs.STRING, is("", ""), is("a\0", "6100"), is("é", "c3a9"), is("😀", "f09f9880")),
            of(
                    "long",
                    Codecs.LONG,
                    is(Long.MIN_VALUE, "0000000000000000"),
                    is(-1L, "7fffffffffffffff"),
                    is(258L, "8000000000000102")),
            of("int", Codecs.INT, is(Integer.MIN_VALUE, "00000000"), is(-1, "7fffffff"), is(258, "80000102")),
            of(
                    "uuid",
                    Codecs.UUID,
                    is(LOW, "00112233445566778899aabbccddeeff"),
                    is(HIGH, "ffeeddccbbaa99887766554433221100")),
            of(
                    "tuple",
                    Codecs.TUPLE,
                    is(Tuple.of(), ""),
                    is(Tuple.of(false), "10"),
                    is(Tuple.of(true), "11"),
                    is(Tuple.of(-2L), "20 7ffffffffffffffe"),
                    is(Tuple.of(Instant.ofEpochSecond(258, 3)), "30 8000000000000102 00000003"),
                    is(Tuple.of(LOW), "40 00112233445566778899aabbccddeeff"),
                    is(Tuple.of("a", 1), "50 61 0000 20 8000000000000001"),
                    is(Tuple.of("a\0é"), "50 61 00ff c3a9 0000"),
                    is(Tuple.of(new byte[] {0, -1}, true), "60 00ff ff 0000 11")));

    record Encoded<T>(T value, byte[] bytes) {}

    @SafeVarargs
    private static <T> Sample<T> of(String name, Codec<T> codec, Encoded<T>... values) {
        return new Sample<>(name, codec, List.of(values));
    }

    private static <T> Encoded<T> is(T value, String hex) {
        return new Encoded<>(value, HexFormat.of().parseHex(hex.replace(" ", "")));
    }
}
