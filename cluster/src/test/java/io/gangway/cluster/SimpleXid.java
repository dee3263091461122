package io.gangway.cluster;

import javax.transaction.xa.Xid;

/** A branch that is known by its format id alone. */
record SimpleXid(int getFormatId) implements Xid {
    @Override
    public byte[] getGlobalTransactionId() {
        return new byte[] {(byte) getFormatId};
    }

    @Override
    public byte[] getBranchQualifier() {
        return new byte[] {1};
    }
}
