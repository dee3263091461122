package io.gangway.engine.replica;

import java.util.List;

/** What has become of a request. It is stored as an int: the ordinal in the low byte, and a detail above it. */
enum Verdict {
    /** It has taken effect. */
    DONE,
    /** Something that it saw is no longer so. The detail is the place of that in its {@link Evidence}. */
    CONFLICT,
    /** A prepared transaction was in its way, or an earlier request of the same entry. It may be sent again. */
    AGAIN,
    /** Another member has the turn, and its own member now has a place in the queue for that. */
    TURN,
    /** It creates what is already there, or removes what is not. */
    DECLINED,
    /** It writes to a table that was dropped. */
    DROPPED;

    private static final List<Verdict> ALL = List.of(values());

    @SuppressWarnings("EnumOrdinal") // the order is part of the format
    int code() {
        return ordinal();
    }

    static int conflictAt(int item) {
        return CONFLICT.code() | item << Byte.SIZE;
    }

    static Verdict of(int code) {
        return ALL.get(code & 0xFF);
    }

    static int detailOf(int code) {
        return code >>> Byte.SIZE;
    }
}
