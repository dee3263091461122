package io.gangway;

import java.util.Objects;
import java.util.function.Function;

/**
 * Turns keys or values into bytes and back. A table is sorted by its keys' encodings, as unsigned bytes.
 *
 * <p>A codec is called from every thread that uses its table.
 */
public interface Codec<T> {
    /** Returns a value's bytes. The store copies them, so the array may be reused. */
    byte[] encode(T value);

    /** Returns the value of some bytes, which the codec may keep. */
    T decode(byte[] bytes);

    /** Returns a codec made of two functions. */
    static <T> Codec<T> of(Function<T, byte[]> encode, Function<byte[], T> decode) {
        return new FunctionCodec<>(
                FunctionCodec.CUSTOM,
                "a custom codec",
                Objects.requireNonNull(encode, "encode"),
                Objects.requireNonNull(decode, "decode"));
    }
}
