package io.gangway.twophase;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An open {@link ResourceManager} in the platform MBean server, named {@code
 * io.gangway:type=ResourceManager,store=<quoted absolute directory>}.
 *
 * <p>An Xid is the text {@code formatId:hexGlobalId:hexQualifier}, with a decimal format id. Operations throw {@link
 * IllegalArgumentException} for a bad argument or an unknown branch, and {@link IllegalStateException} otherwise, so a
 * client needs none of Gangway's classes. Thread-safe. For proxies, not for users to implement.
 */
public interface ResourceManagerMXBean {
    /** See {@link ResourceManager#inDoubt}. */
    List<BranchInfo> getInDoubt();

    /** See {@link ResourceManager#unrecovered}. */
    int getUnrecovered();

    /** See {@link ResourceManager#forceCommit}. */
    void forceCommit(String xid, String reason);

    /** See {@link ResourceManager#forceRollback}. */
    void forceRollback(String xid, String reason);

    /** Durably removes the record of a forced outcome, for when no transaction manager will. */
    void forget(String xid);

    /** An {@link InDoubtBranch} as text. */
    interface BranchInfo {
        /** Returns the Xid in the form that the operations take. */
        String getXid();

        /** Returns an ISO 8601 instant. */
        String getPreparedAt();

        /** Returns the name of an {@link InDoubtBranch.State}. */
        String getState();

        /** Returns the reason that was given for forcing it, or null if it was not forced. */
        @Nullable
        String getReason();
    }
}
