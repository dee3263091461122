package io.gangway;

import java.util.Objects;
import java.util.function.Function;

/**
 * A codec made of two functions.
 *
 * @param id what a table's catalog entry stores to remember a built-in codec
 */
record FunctionCodec<T>(int id, String name, Function<T, byte[]> encoder, Function<byte[], T> decoder)
        implements Codec<T> {
    /** The id of raw bytes and of users' codecs, which go with any other. */
    static final int CUSTOM = 0;

    static int idOf(Codec<?> codec) {
        return codec instanceof FunctionCodec<?> known ? known.id : CUSTOM;
    }

    @Override
    public byte[] encode(T value) {
        return encoder.apply(Objects.requireNonNull(value, "value"));
    }

    @Override
    public T decode(byte[] bytes) {
        return decoder.apply(Objects.requireNonNull(bytes, "bytes"));
    }

    @Override
    public String toString() {
        return name;
    }
}
