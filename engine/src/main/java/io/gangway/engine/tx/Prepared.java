package io.gangway.engine.tx;

import io.gangway.engine.record.PreparedState;
import io.gangway.engine.spi.PreparedBranch;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A user's handle on a prepared transaction. Thread-safe. Handles on the same one are equal. */
final class Prepared implements PreparedBranch {
    private final PreparedTransactions resolver;
    private final PreparedState state;

    Prepared(PreparedTransactions resolver, PreparedState state) {
        this.resolver = resolver;
        this.state = state;
    }

    @Override
    public byte[] id() {
        return state.id().bytes().clone();
    }

    @Override
    public Instant preparedAt() {
        return state.preparedAt();
    }

    @Override
    public void commit() {
        resolver.resolve(state, true, null);
    }

    @Override
    public void rollback() {
        resolver.resolve(state, false, null);
    }

    @Override
    public void resolve(boolean commit, byte[] heuristic) {
        resolver.resolve(state, commit, PreparedState.checkHeuristic(heuristic));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Prepared that && state == that.state;
    }

    @Override
    public int hashCode() {
        return state.id().hashCode();
    }

    @Override
    public String toString() {
        return state.id().toString();
    }
}
