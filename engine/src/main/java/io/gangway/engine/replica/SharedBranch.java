package io.gangway.engine.replica;

import io.gangway.engine.Engine;
import io.gangway.engine.commit.CommitCounters;
import io.gangway.engine.record.PreparedId;
import io.gangway.engine.record.PreparedState;
import io.gangway.engine.spi.PreparedBranch;
import java.time.Instant;

/** A handle on a transaction that is prepared in a cluster, which outlives any one copy of the store. Thread-safe. */
record SharedBranch(Member member, PreparedId name, Instant preparedAt) implements PreparedBranch {
    @Override
    public byte[] id() {
        return name.bytes().clone();
    }

    @Override
    public void commit() {
        resolve(new Request.Resolve(name, preparedAt, true, null));
    }

    @Override
    public void rollback() {
        resolve(new Request.Resolve(name, preparedAt, false, null));
    }

    @Override
    public void resolve(boolean commit, byte[] heuristic) {
        resolve(new Request.Resolve(name, preparedAt, commit, PreparedState.checkHeuristic(heuristic)));
    }

    private void resolve(Request.Resolve request) {
        Engine engine = member.engine();
        CommitCounters counters = engine.transactions().counters();
        long start = counters.start();
        PreparedState known = engine.state().prepared().find(name);
        boolean large = known != null && known.writes().bytes().remaining() > Request.PIECE_BYTES / 16;
        int verdict = member.post()
                .ask(large ? Ticket.Kind.LARGE_COMMIT : Ticket.Kind.COMMIT, request.encode(), engine.waits());
        if (Verdict.of(verdict) != Verdict.DONE) {
            throw new IllegalStateException("The " + name + " was already committed or rolled back");
        }
        if (request.commit()) {
            counters.committed(start);
        }
    }

    @Override
    public String toString() {
        return name.toString();
    }
}
