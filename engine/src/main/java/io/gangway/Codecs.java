package io.gangway;

import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The built-in codecs. Thread-safe. Each keeps its values' order, and throws {@link IllegalArgumentException} at
 * foreign bytes. Their encodings are part of the file format, and never change.
 */
public final class Codecs {
    /** Bytes as they are. */
    public static final Codec<byte[]> BYTES =
            new FunctionCodec<>(FunctionCodec.CUSTOM, "BYTES", Function.identity(), Function.identity());

    /** UTF-8, which sorts by code point. Refuses an unpaired surrogate. */
    public static final Codec<String> STRING = new FunctionCodec<>(1, "STRING", Encodings::utf8, Encodings::text);

    /** Eight bytes, in signed order. */
    public static final Codec<Long> LONG = new FunctionCodec<>(2, "LONG", Encodings::ofLong, Encodings::toLong);

    /** Four bytes, in signed order. */
    public static final Codec<Integer> INT = new FunctionCodec<>(3, "INT", Encodings::ofInt, Encodings::toInt);

    /** Sixteen bytes, in unsigned order, which is that of the text form and not of {@code UUID.compareTo}. */
    public static final Codec<UUID> UUID = new FunctionCodec<>(4, "UUID", Encodings::ofUuid, Encodings::toUuid);

    /** Tuples, part by part. */
    public static final Codec<Tuple> TUPLE = new FunctionCodec<>(5, "TUPLE", Tuple::toBytes, Tuple::fromBytes);

    private Codecs() {}

    /** Returns the built-in codec with an id, or {@link #BYTES} if there is none. */
    static Codec<?> withId(int id) {
        return Stream.<Codec<?>>of(STRING, LONG, INT, UUID, TUPLE)
                .filter(codec -> FunctionCodec.idOf(codec) == id)
                .findAny()
                .orElse(BYTES);
    }
}
