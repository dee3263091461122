package io.gangway.engine.commit;

import io.gangway.OutcomeUnknownException;
import io.gangway.UnavailableException;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.lock.Owner;
import io.gangway.engine.view.Pin;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The cluster that decides the commits of a store which is one of its members. Thread-safe.
 *
 * <p>Whatever waits for it may throw {@link UnavailableException}, and a commit {@link OutcomeUnknownException} too.
 */
public interface Cluster {
    /** As {@link Committer#commit(Commit, Durability)}. On return the commit is applied here, and durable. */
    boolean commit(Commit commit);

    /** As {@link BlockedCommits#commit}. */
    void commitAsync(Commit commit, Consumer<@Nullable RuntimeException> callback);

    /** Passes a barrier: returns once this member has applied every commit that has returned on any member. */
    void catchUp();

    /** Returns a key of a footprint that has not expired as a pin sees it, but has by a time; or null. */
    byte @Nullable [] firstLapsed(Pin pin, Footprint reads, long micros);

    /** Waits until other members are kept out of some tables, for as long as an owner has this store's own turn. */
    void takeTurn(Owner owner, Set<Integer> tables);

    /** Notes that an owner no longer needs the turn. */
    void releaseTurn(Owner owner);

    /**
     * Returns an {@link UnavailableException} if the cluster has left this member unanswered for long, or else null.
     */
    @Nullable
    RuntimeException outage();

    /** Says whether this member does the work that only one member need do, such as removing expired keys. */
    boolean leads();
}
