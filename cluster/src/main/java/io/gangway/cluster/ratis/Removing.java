package io.gangway.cluster.ratis;

import io.gangway.OutcomeUnknownException;
import io.gangway.UnavailableException;
import io.gangway.engine.spi.BranchStore;
import io.gangway.io.Clock;
import io.gangway.io.Threads;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.protocol.RaftPeer;
import org.jspecify.annotations.Nullable;

/** One removal of a member, through whichever node leads. Used once, by one thread. */
final class Removing {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Parts node;
    private final String address;
    private final BranchStore store;
    private final long beganNanos = System.nanoTime();

    /** The member that a leader was asked to remove. Another may take its address afterwards. */
    private @Nullable RaftPeer asked;

    Removing(Parts node, String address) {
        this.node = node;
        this.address = address;
        this.store = (BranchStore) node.replica().store();
    }

    void run() {
        store.checkUsable();
        store.catchUp();
        String obstacle = "it took too long";
        boolean interrupted = Thread.interrupted();
        try {
            while (System.nanoTime() - beganNanos < Clock.toNanos(node.config().timeout())) {
                try {
                    if (attempt()) {
                        return;
                    }
                } catch (IOException e) {
                    obstacle = String.valueOf(e.getMessage());
                }
                Threads.park(PAUSE_NANOS);
            }
        } finally {
            Threads.restore(interrupted);
        }
        throw asked == null
                ? new UnavailableException(address + " was not removed: " + obstacle)
                : new OutcomeUnknownException(
                        "The removal of " + address + " was begun, and may still end: " + obstacle);
    }

    private void awaitKnown() throws IOException {
        try {
            store.catchUp();
        } catch (UnavailableException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** Says whether the member is gone. */
    private boolean attempt() throws IOException {
        Leader leader = Leader.find(
                node.peers(), node.membership().groupId(), node.group().members());
        if (!leader.isSettled()) {
            throw new IOException("a change of the members is under way");
        }
        if (asked != null && !leader.members().contains(asked)) {
            if (!address.equals(node.config().own())) {
                // This node then knows of the change too, and that it is committed.
                awaitKnown();
            }
            return true;
        }
        RaftPeer member = leader.memberAt(address)
                .orElseThrow(() -> new IllegalArgumentException(
                        address + " is not among the members " + Group.addressesOf(leader.members())));
        if (leader.members().size() == 1) {
            throw new IllegalArgumentException(address + " is the last member, and cannot be removed");
        }
        if (!leader.canSpare(member, node.config().electionTimeout())) {
            throw new IOException("no majority of the members that would be left is running");
        }
        asked = member;
        leader.remove(member);
        return false;
    }
}
