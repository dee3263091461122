package io.gangway;

import io.gangway.io.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A composite key, ordered part by part; a tuple sorts just before those that it is a prefix of. Immutable.
 *
 * <p>Parts of different types sort in the order Boolean, Long, Instant, UUID, String, bytes.
 */
public final class Tuple implements Comparable<Tuple> {
    private final List<Object> parts;
    private final byte[] encoded;

    private Tuple(List<Object> parts, byte[] encoded) {
        this.parts = parts;
        this.encoded = encoded;
    }

    /**
     * Returns a tuple of Strings, Longs, byte arrays, UUIDs, Instants and Booleans. An Integer becomes a Long, and an
     * array is copied. No part may be null.
     *
     * @throws IllegalArgumentException for any other type, or a String with an unpaired surrogate
     */
    public static Tuple of(Object... parts) {
        List<Object> own = new ArrayList<>(parts.length);
        for (Object part : parts) {
            Objects.requireNonNull(part, "a tuple's part");
            own.add(part instanceof Integer number ? Long.valueOf(number) : copyOf(part));
        }
        return new Tuple(own, TupleEncoding.encode(own));
    }

    static Tuple fromBytes(byte[] bytes) {
        return new Tuple(TupleEncoding.decode(bytes), bytes.clone());
    }

    byte[] toBytes() {
        return encoded.clone();
    }

    /** Returns the number of parts, which may be zero. */
    public int size() {
        return parts.size();
    }

    /** Returns a part, counted from 0, or throws {@link IndexOutOfBoundsException}. An array is a copy. */
    public Object get(int index) {
        return copyOf(parts.get(index));
    }

    /** As {@link #get}, and throws {@link ClassCastException} unless the part is a String. */
    public String getString(int index) {
        return (String) parts.get(index);
    }

    /** As {@link #get}, and throws {@link ClassCastException} unless the part is a Long. */
    public long getLong(int index) {
        return (Long) parts.get(index);
    }

    /** As {@link #get}, and throws {@link ClassCastException} unless the part is a Boolean. */
    public boolean getBoolean(int index) {
        return (Boolean) parts.get(index);
    }

    /** As {@link #get}, and throws {@link ClassCastException} unless the part is a byte array. */
    public byte[] getBytes(int index) {
        return (byte[]) get(index);
    }

    /** As {@link #get}, and throws {@link ClassCastException} unless the part is an Instant. */
    public Instant getInstant(int index) {
        return (Instant) parts.get(index);
    }

    /** As {@link #get}, and throws {@link ClassCastException} unless the part is a UUID. */
    public UUID getUuid(int index) {
        return (UUID) parts.get(index);
    }

    private static Object copyOf(Object part) {
        return part instanceof byte[] bytes ? bytes.clone() : part;
    }

    /** Compares in the order that a table keeps, which agrees with {@link #equals}. */
    @Override
    public int compareTo(Tuple other) {
        return Arrays.compareUnsigned(encoded, other.encoded);
    }

    /** Says whether the other is a tuple with equal parts; arrays count by their content. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Tuple tuple && Arrays.equals(encoded, tuple.encoded);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(encoded);
    }

    /** Returns the parts for a message, with control characters escaped. The form may change. */
    @Override
    public String toString() {
        return "(" + String.join(", ", parts.stream().map(Tuple::show).toList()) + ")";
    }

    private static String show(Object part) {
        if (part instanceof byte[] bytes) {
            return "0x" + HexFormat.of().formatHex(bytes);
        }
        return part instanceof String ? Text.quote(part) : part.toString();
    }
}
