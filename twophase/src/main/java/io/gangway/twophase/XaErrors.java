package io.gangway.twophase;

import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** Makes {@link XAException}s that have both a code and a message, which none of its constructors does. */
final class XaErrors {
    private XaErrors() {}

    static XAException error(int code, String message, @Nullable Throwable cause) {
        XAException error = new XAException(message);
        error.errorCode = code;
        error.initCause(cause);
        return error;
    }

    static XAException invalid(String message) {
        return error(XAException.XAER_INVAL, message, null);
    }

    static XAException unknown(BranchId id) {
        return error(XAException.XAER_NOTA, "The store has no branch " + id, null);
    }

    static XAException duplicate(BranchId id) {
        return error(XAException.XAER_DUPID, "The store already has a branch " + id, null);
    }

    /** Says that a call does not fit the state of a branch. */
    static XAException protocol(BranchId id, String state) {
        return error(XAException.XAER_PROTO, "Branch " + id + " " + state, null);
    }

    static XAException rolledBack(int code, BranchId id, Throwable reason) {
        return error(code, "Branch " + id + " was rolled back: " + reason.getMessage(), reason);
    }
}
