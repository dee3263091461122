package io.gangway.twophase;

import static java.nio.charset.StandardCharsets.UTF_8;

import javax.transaction.xa.Xid;

/** An Xid as a careless manager has it: compared by identity, and handing out its own arrays. */
final class TestXid implements Xid {
    private final int format;
    private final byte[] global;
    private final byte[] qualifier;

    TestXid(int format, byte[] global, byte[] qualifier) {
        this.format = format;
        this.global = global;
        this.qualifier = qualifier;
    }

    static Xid xid(String global) {
        return xid(global, "1");
    }

    static Xid xid(String global, String qualifier) {
        return new TestXid(7, global.getBytes(UTF_8), qualifier.getBytes(UTF_8));
    }

    @Override
    public int getFormatId() {
        return format;
    }

    @Override
    public byte[] getGlobalTransactionId() {
        return global;
    }

    @Override
    public byte[] getBranchQualifier() {
        return qualifier;
    }
}
