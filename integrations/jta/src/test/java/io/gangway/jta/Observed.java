package io.gangway.jta;

import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** Derby's resource, which reports its calls, and has a name, as a pool would give it. */
final class Observed extends NamedResource {
    private final Consumer<String> listener;

    Observed(XAResource derby, Consumer<String> listener) {
        super(derby, "derby");
        this.listener = listener;
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        listener.accept("before prepare");
        int vote = super.prepare(xid);
        listener.accept("after prepare");
        return vote;
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        listener.accept("before commit");
        super.commit(xid, onePhase);
        listener.accept("after commit");
    }
}
