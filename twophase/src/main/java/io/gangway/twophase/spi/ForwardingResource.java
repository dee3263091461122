package io.gangway.twophase.spi;

import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** Sends each call to a store's own {@link XAResource}, and lets a subclass hear of its errors. Thread-safe. */
public abstract class ForwardingResource implements XAResource {
    private interface Call<T> {
        T get() throws XAException;
    }

    private interface Action {
        void run() throws XAException;
    }

    private final XAResource resource;

    /** Wraps a resource. */
    protected ForwardingResource(XAResource resource) {
        this.resource = resource;
    }

    /** Returns the store's own resource. */
    public final XAResource getResource() {
        return resource;
    }

    /** Runs before an error is thrown to the transaction manager, and must not throw. */
    protected void onError() {}

    @Override
    public final boolean isSameRM(XAResource other) throws XAException {
        return resource.isSameRM(other instanceof ForwardingResource wrapper ? wrapper.resource : other);
    }

    @Override
    public final void start(Xid xid, int flags) throws XAException {
        run(() -> resource.start(xid, flags));
    }

    @Override
    public final void end(Xid xid, int flags) throws XAException {
        run(() -> resource.end(xid, flags));
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        return call(() -> resource.prepare(xid));
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        run(() -> resource.commit(xid, onePhase));
    }

    @Override
    public final void rollback(Xid xid) throws XAException {
        run(() -> resource.rollback(xid));
    }

    @Override
    public final void forget(Xid xid) throws XAException {
        run(() -> resource.forget(xid));
    }

    @Override
    public final Xid[] recover(int flags) throws XAException {
        return call(() -> resource.recover(flags));
    }

    @Override
    public final int getTransactionTimeout() throws XAException {
        return resource.getTransactionTimeout();
    }

    @Override
    public final boolean setTransactionTimeout(int seconds) throws XAException {
        return resource.setTransactionTimeout(seconds);
    }

    private void run(Action action) throws XAException {
        call(() -> {
            action.run();
            return true;
        });
    }

    private <T> T call(Call<T> call) throws XAException {
        try {
            return call.get();
        } catch (XAException e) {
            onError();
            throw e;
        }
    }
}
