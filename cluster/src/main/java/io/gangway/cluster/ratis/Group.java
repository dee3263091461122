package io.gangway.cluster.ratis;

import io.gangway.io.Threads;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.jspecify.annotations.Nullable;

/** What a node's Ratis server knows of its cluster at the moment, once it has one. Thread-safe. */
final class Group {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private volatile RaftServer.@Nullable Division division;

    void attach(RaftServer.Division started) {
        division = started;
    }

    /** Returns the node's part of the cluster, unless it has none yet, or that has closed. */
    Optional<RaftServer.Division> running() {
        return Optional.ofNullable(division).filter(own -> own.getInfo().isAlive());
    }

    boolean hasClosed() {
        return division != null && running().isEmpty();
    }

    /**
     * Waits while a log that has failed still has entries to apply. Ratis closes itself when it cannot read the next.
     * If it were closing already, it would wait for that entry for ever.
     */
    void awaitSafeToClose() {
        while (running()
                .map(RaftServer.Division::getRaftLog)
                .filter(log -> !log.isOpened() && appliedIndex() < log.getLastCommittedIndex())
                .isPresent()) {
            Threads.park(PAUSE_NANOS);
        }
    }

    boolean leads() {
        return running().filter(own -> own.getInfo().isLeader()).isPresent();
    }

    Optional<RaftPeer> leader() {
        return running()
                .flatMap(own -> Optional.ofNullable(own.getInfo().getLeaderId())
                        .map(id -> own.getRaftConf().getPeer(id)));
    }

    /** Returns the members' addresses. During a change, those that come and those that go are among them. */
    SortedSet<String> members() {
        return addressesOf(Optional.ofNullable(division)
                .map(own -> own.getRaftConf().getAllPeers())
                .orElse(List.of()));
    }

    static SortedSet<String> addressesOf(Collection<RaftPeer> peers) {
        return peers.stream().map(RaftPeer::getAddress).collect(Collectors.toCollection(TreeSet::new));
    }

    /** Returns the members, if the log has named them, and no change of them is under way. */
    Optional<Collection<RaftPeer>> settled() {
        return running()
                .map(RaftServer.Division::getRaftConf)
                .filter(members -> members.getLogEntryIndex() >= 0
                        && members.getPreviousPeers().isEmpty())
                .map(RaftConfiguration::getCurrentPeers);
    }

    /** Returns the index of the last entry that was applied, or -1. */
    long appliedIndex() {
        return running().map(own -> own.getInfo().getLastAppliedIndex()).orElse(-1L);
    }
}
