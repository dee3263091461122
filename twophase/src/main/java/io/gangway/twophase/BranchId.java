package io.gangway.twophase;

import io.gangway.io.Text;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A private, immutable copy of an Xid, compared by value. Its bytes, big-endian, are the branch's id in the store:
 *
 * <pre>
 * | format id: 4 | length of the global id: 1 | global id: 1 to 64 | branch qualifier: 0 to 64 |
 * </pre>
 */
final class BranchId implements Xid {
    private static final int HEADER_BYTES = Integer.BYTES + 1;
    private static final int NULL_FORMAT = -1;
    private static final HexFormat HEX = HexFormat.of();

    private final byte[] bytes;
    private final int hash;

    /** Takes over bytes that came from {@link #bytes}. */
    BranchId(byte[] bytes) {
        this.bytes = bytes;
        this.hash = Arrays.hashCode(bytes);
    }

    /** Copies an Xid, or throws {@link IllegalArgumentException}. */
    static BranchId of(Xid xid) {
        if (xid instanceof BranchId id) {
            return id;
        }
        return of(xid.getFormatId(), xid.getGlobalTransactionId(), xid.getBranchQualifier());
    }

    private static BranchId of(int format, byte @Nullable [] global, byte @Nullable [] qualifier) {
        if (format == NULL_FORMAT) {
            throw new IllegalArgumentException("Format id -1 marks the null Xid, which names no branch");
        }
        if (global == null || global.length == 0 || global.length > MAXGTRIDSIZE) {
            throw new IllegalArgumentException("An Xid's global id must have 1 to 64 bytes");
        }
        if (qualifier == null || qualifier.length > MAXBQUALSIZE) {
            throw new IllegalArgumentException("An Xid's branch qualifier must have 0 to 64 bytes");
        }
        return new BranchId(ByteBuffer.allocate(HEADER_BYTES + global.length + qualifier.length)
                .putInt(format)
                .put((byte) global.length)
                .put(global)
                .put(qualifier)
                .array());
    }

    /** Reads the text of {@link #toString}, or throws {@link IllegalArgumentException}. */
    static BranchId parse(String text) {
        String[] parts = text.strip().split(":", -1);
        try {
            if (parts.length != 3) {
                throw new IllegalArgumentException("it needs three parts");
            }
            return of(Integer.parseInt(parts[0]), HEX.parseHex(parts[1]), HEX.parseHex(parts[2]));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    Text.quote(text) + " is not an Xid. Write formatId:hexGlobalId:hexQualifier, with a decimal format"
                            + " id other than -1, a global id of 1 to 64 bytes and a qualifier of 0 to 64",
                    e);
        }
    }

    byte[] bytes() {
        return bytes.clone();
    }

    /** Returns what all branches of its global transaction have in common. */
    byte[] globalId() {
        return Arrays.copyOf(bytes, qualifierOffset());
    }

    private int qualifierOffset() {
        return HEADER_BYTES + bytes[Integer.BYTES];
    }

    @Override
    public int getFormatId() {
        return ByteBuffer.wrap(bytes).getInt();
    }

    @Override
    public byte[] getGlobalTransactionId() {
        return Arrays.copyOfRange(bytes, HEADER_BYTES, qualifierOffset());
    }

    @Override
    public byte[] getBranchQualifier() {
        return Arrays.copyOfRange(bytes, qualifierOffset(), bytes.length);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BranchId id && Arrays.equals(bytes, id.bytes);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return getFormatId() + ":" + HEX.formatHex(getGlobalTransactionId()) + ":"
                + HEX.formatHex(getBranchQualifier());
    }
}
