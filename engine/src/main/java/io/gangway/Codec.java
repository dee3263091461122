package io.gangway;

import java.util.Objects;
import java.util.function.Function;

/**
 * Turns keys or values into bytes and back. A table is sorted by its keys' encodings, as unsigned bytes, and two keys
 * are the same if their encodings are.
 *
 * <p>A codec is called from every thread that uses its table. What it throws reaches that caller, and leaves a
 * transaction usable. What {@link #decode} throws gets a suppressed exception that names the table and the key.
 */
public interface Codec<T> {
    /**
     * Returns a value's bytes, never null. The store copies them before this thread's next call, so the array may be
     * reused.
     */
    byte[] encode(T value);

    /** Returns the value of some bytes, never null. The codec may keep the array. */
    T decode(byte[] bytes);

    /** Returns a codec made of two functions, which must keep the rules of {@link #encode} and {@link #decode}. */
    static <T> Codec<T> of(Function<T, byte[]> encode, Function<byte[], T> decode) {
        return new FunctionCodec<>(
                FunctionCodec.CUSTOM,
                "a custom codec",
                Objects.requireNonNull(encode, "encode"),
                Objects.requireNonNull(decode, "decode"));
    }

    /**
     * Returns a codec for another type, which is stored as this one's, and so sorts as that does. It counts as a user's
     * own codec. Neither function may return null.
     */
    default <U> Codec<U> map(Function<U, T> encode, Function<T, U> decode) {
        Objects.requireNonNull(encode, "encode");
        Objects.requireNonNull(decode, "decode");
        return of(encode.andThen(this::encode), bytes -> decode.apply(decode(bytes)));
    }
}
