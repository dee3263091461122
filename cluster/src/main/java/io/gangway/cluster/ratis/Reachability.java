package io.gangway.cluster.ratis;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.jspecify.annotations.Nullable;

/** Asks the other members whether they are there, since only a leader would know that by itself. Thread-safe. */
final class Reachability {
    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** {@code failure} is null if it has answered. */
    private record Answer(long nanos, @Nullable String failure) {}

    private final Parts node;
    private final Peers peers;
    private final Map<String, Answer> answers = new ConcurrentHashMap<>();
    private final Set<String> asking = ConcurrentHashMap.newKeySet();
    private final AtomicLong committedIndex = new AtomicLong(-1);

    Reachability(Parts node, Peers peers) {
        this.node = node;
        this.peers = peers;
    }

    /** Asks each member that has no question open, and does not wait. */
    @SuppressWarnings("FutureReturnValueIgnored") // the action takes the failure
    void probe() {
        SortedSet<String> members = node.group().members();
        answers.keySet().retainAll(members);
        for (String member : members) {
            if (!member.equals(node.config().own()) && asking.add(member)) {
                Peers.Maker question = Peers.message(
                        node.membership().groupId(), RaftClientRequest.staleReadRequestType(-1), new byte[0]);
                peers.tell(member, question).whenComplete((reply, failure) -> {
                    note(member, reply, failure);
                    asking.remove(member);
                });
            }
        }
    }

    private void note(String member, @Nullable RaftClientReply reply, @Nullable Throwable failure) {
        Throwable cause = reply == null ? failure : reply.getException();
        answers.put(member, new Answer(System.nanoTime(), cause == null ? null : member + " " + Peers.describe(cause)));
        if (reply != null && cause == null) {
            reply.getCommitInfos().forEach(known -> committedIndex.accumulateAndGet(known.getCommitIndex(), Math::max));
        }
    }

    List<String> reachable() {
        return node.group().members().stream()
                .filter(member -> problemOf(member) == null)
                .toList();
    }

    /** Returns a clause for each member that has not answered. */
    List<String> problems() {
        return node.group().members().stream()
                .map(this::problemOf)
                .filter(Objects::nonNull)
                .toList();
    }

    private @Nullable String problemOf(String member) {
        Answer answer = answers.get(member);
        if (member.equals(node.config().own())) {
            return null;
        }
        boolean silent = answer == null || (answer.failure == null && System.nanoTime() - answer.nanos > FRESH_NANOS);
        return silent ? member + " has not answered" : Objects.requireNonNull(answer).failure;
    }

    /** Returns the last entry that any member has said to be committed, or -1. */
    long committedIndex() {
        return committedIndex.get();
    }
}
