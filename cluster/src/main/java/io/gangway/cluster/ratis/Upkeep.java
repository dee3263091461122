package io.gangway.cluster.ratis;

import io.gangway.StoreException;
import io.gangway.engine.replica.Position;
import io.gangway.engine.replica.Replica;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.server.RaftServer;

/** A node's regular work, none of which waits for another node. One thread. */
final class Upkeep {
    private static final Logger LOG = System.getLogger(Upkeep.class.getName());
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final int STEPS_PER_ROUND = 10;

    /** Ratis keeps about 130 bytes on the heap for each entry of its log, so this gives it a twelfth of that. */
    private static final long KEPT_ENTRIES = Runtime.getRuntime().maxMemory() / 1536;

    private final Parts node;
    private final Replica replica;
    private final Group group;
    private final Reachability reachability;
    private long steps;

    Upkeep(Parts node, Reachability reachability) {
        this.node = node;
        this.replica = node.replica();
        this.group = node.group();
        this.reachability = reachability;
    }

    /** One step; returns the nanoseconds until the next. */
    long step() {
        stopIfRemoved();
        Throwable failure = replica.failure();
        if (failure != null) {
            // A node that cannot apply must neither lead nor vote. A join under way may yet start Ratis, so the steps
            // go on.
            group.running().ifPresent(own -> leave(own, failure));
            return PAUSE_NANOS;
        }
        if (group.leads()) {
            helpNewMembers();
        }
        if (steps++ % STEPS_PER_ROUND == 0 && node.membership().stage() == Membership.Stage.MEMBER) {
            reachability.probe();
            node.copies().expire();
            group.running().ifPresent(this::purge);
        }
        return PAUSE_NANOS;
    }

    private void leave(RaftServer.Division own, Throwable failure) {
        LOG.log(Level.ERROR, "Node " + node.config().own() + " has stopped", failure);
        group.awaitSafeToClose();
        own.close();
    }

    private void stopIfRemoved() {
        boolean removed = node.membership().stage() == Membership.Stage.MEMBER
                && group.settled()
                        .filter(members -> !members.contains(node.membership().peer()))
                        .isPresent()
                // A leader that removes itself closes once it has committed that.
                && !group.leads();
        if (removed || group.hasClosed()) {
            replica.fail(
                    new StoreException("This node was removed from its cluster, or Ratis has closed for a cause that"
                            + " it has logged. A node that was removed can only come back with an empty directory"));
        }
    }

    /**
     * Sends the entries that joining nodes need from an idle leader: a first one, since no copy is handed out before
     * that; barriers during an addition, since Ratis notices that a node has caught up only when it takes an entry; and
     * the start of commits, once all have joined.
     */
    private void helpNewMembers() {
        boolean allHaveJoined = group.settled()
                .filter(members ->
                        Group.addressesOf(members).containsAll(node.config().listed()))
                .isPresent();
        boolean isAdding = group.running()
                .filter(own -> own.getInfo().getRoleInfoProto().getLeaderInfo().getFollowerInfoCount()
                        >= own.getRaftConf().getAllPeers().size())
                .isPresent();
        if (!replica.isStarted() && allHaveJoined) {
            replica.nudge(true);
        } else if (isAdding || replica.storedPosition().equals(Position.NONE)) {
            replica.nudge(false);
        }
    }

    /** The log is cut whoever is down, since a node that has missed too much can pull a copy. */
    @SuppressWarnings("FutureReturnValueIgnored") // Ratis logs a failure, and the next round tries again
    private void purge(RaftServer.Division own) {
        try {
            LogFiles files = new LogFiles(node.membership().logDirectory());
            long through = files.purgeable(
                    node.config().retainedLogBytes(),
                    KEPT_ENTRIES,
                    own.getRaftLog().getNextIndex() - 1);
            if (through >= 0 && !node.puller().isPulling()) {
                long durable = Math.min(replica.sync().index(), group.appliedIndex());
                // Ratis keeps the members in a file, whose name must be durable before the entries that named them go.
                files.sync();
                if (!node.copies().needLog()) {
                    own.getRaftLog().purge(Math.min(through, durable));
                }
            }
        } catch (IOException | StoreException | IllegalStateException e) {
            LOG.log(Level.DEBUG, "The cluster's log is not purged now", e);
        }
    }
}
