package io.gangway.chronicle;

import io.gangway.Codec;
import java.util.Objects;
import java.util.function.Supplier;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.BytesMarshallable;

/** Codecs for {@link BytesMarshallable} objects. They use only the heap, and so need no JVM flags. */
public final class ChronicleCodecs {
    private ChronicleCodecs() {}

    /**
     * Returns a thread-safe codec. Its encoding does not keep the objects' order, so it suits values better than keys.
     * Decoding throws {@link IllegalArgumentException} if the object leaves bytes unread, as a different class would.
     *
     * <p>Chronicle's default, field-by-field marshalling reaches only the public fields of a public class, unless the
     * JVM has Chronicle's flags. Any other class must implement both methods, or is refused with that exception too.
     *
     * @param factory makes a new, empty object at each call
     */
    public static <T extends BytesMarshallable> Codec<T> of(Supplier<T> factory) {
        Objects.requireNonNull(factory, "factory");
        return Codec.of(ChronicleCodecs::encode, stored -> decode(stored, factory.get()));
    }

    private static byte[] encode(BytesMarshallable value) {
        Bytes<?> bytes = Bytes.allocateElasticOnHeap();
        try {
            value.writeMarshallable(bytes);
            return bytes.toByteArray();
        } catch (AssertionError e) {
            throw explained(e, value);
        } finally {
            bytes.releaseLast();
        }
    }

    private static <T extends BytesMarshallable> T decode(byte[] stored, T value) {
        Bytes<?> bytes = Bytes.wrapForRead(stored);
        try {
            value.readMarshallable(bytes);
            if (bytes.readRemaining() > 0) {
                throw new IllegalArgumentException(value.getClass().getName() + " left " + bytes.readRemaining()
                        + " of " + stored.length + " bytes unread; were they written by this class?");
            }
            return value;
        } catch (AssertionError e) {
            throw explained(e, value);
        } finally {
            bytes.releaseLast();
        }
    }

    /** Chronicle throws an {@link Error} for a field that it cannot reach. */
    private static IllegalArgumentException explained(AssertionError error, BytesMarshallable value) {
        if (!(error.getCause() instanceof IllegalAccessException)) {
            throw error;
        }
        return new IllegalArgumentException(
                "Chronicle cannot reach the fields of " + value.getClass().getName()
                        + "; make the class and its fields public, or implement readMarshallable and writeMarshallable",
                error);
    }
}
