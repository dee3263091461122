package io.gangway.jmh.engines;

import java.nio.ByteBuffer;
import javax.transaction.xa.Xid;

/** The Xid of a client's nth transaction. */
public record BranchId(long client, long sequence) implements Xid {
    @Override
    public int getFormatId() {
        return 1;
    }

    @Override
    public byte[] getGlobalTransactionId() {
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(client)
                .putLong(sequence)
                .array();
    }

    @Override
    public byte[] getBranchQualifier() {
        return new byte[] {1};
    }
}
