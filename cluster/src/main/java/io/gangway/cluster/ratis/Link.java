package io.gangway.cluster.ratis;

import io.gangway.engine.replica.Sequencer;
import io.gangway.io.Environment;
import io.gangway.io.Text;
import io.gangway.io.Worker;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServer;
import org.jspecify.annotations.Nullable;

/**
 * Ratis, as a replica's sequencer. Thread-safe.
 *
 * <p>Entries go out on a thread of its own, because Ratis closes its server if a caller's thread is interrupted while
 * it queues an entry.
 */
final class Link implements Sequencer {
    /** The parts that exist only once the replica does. */
    private record Wiring(Parts node, Peers peers, Status status, Runnable stop) {}

    private final AtomicReference<byte @Nullable []> next = new AtomicReference<>();
    private final Worker sender = new Worker(Environment.SYSTEM, "cluster-sender", this::sendNext);
    private volatile @Nullable Wiring wiring;

    /** Why the leader has turned the last entry down, if it has. */
    private volatile @Nullable String refusal;

    void wire(Parts node, Peers peers, Status status, Runnable stop) {
        wiring = new Wiring(node, peers, status, stop);
    }

    @Override
    public boolean hasLeader() {
        Wiring wired = wiring;
        return wired != null
                && wired.node.membership().stage() == Membership.Stage.MEMBER
                && wired.node.group().leader().isPresent();
    }

    @Override
    public boolean leads() {
        Wiring wired = wiring;
        return wired != null && wired.node.group().leads();
    }

    /** A batch that has not left yet is overwritten, since the replica has only one in flight. */
    @Override
    public void send(byte[] entry) {
        next.set(entry);
        sender.wake();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the action takes the failure
    private long sendNext() {
        byte[] entry = next.getAndSet(null);
        Wiring wired = wiring;
        if (entry != null && wired != null) {
            submit(wired, entry).whenComplete((reply, failure) -> {
                refusal = reply != null && reply.getStateMachineException() != null
                        ? "the leader refuses its entries: " + Text.quote(reply.getException())
                        : null;
                if (reply == null || !reply.isSuccess()) {
                    wired.node.replica().resend(false);
                }
            });
        }
        return Worker.IDLE;
    }

    private static CompletableFuture<RaftClientReply> submit(Wiring wired, byte[] entry) {
        try {
            RaftServer.Division own = wired.node.group().running().orElseThrow();
            RaftPeer leader = wired.node.group().leader().orElseThrow();
            Peers.Maker write =
                    Peers.message(own.getMemberId().getGroupId(), RaftClientRequest.writeRequestType(), entry);
            return leader.getId().equals(own.getId())
                    ? ((RaftClientAsynchronousProtocol) own)
                            .submitClientRequestAsync(wired.peers.make(write, own.getId()))
                    : wired.peers.tell(leader.getAddress(), write);
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    public String trouble() {
        Wiring wired = wiring;
        String known = refusal != null || wired == null ? refusal : wired.status.getTrouble();
        return known != null ? known : "its members answer, but are slow, or this node is far behind them";
    }

    @Override
    public void stop() {
        sender.close();
        Wiring wired = wiring;
        if (wired != null) {
            wired.stop.run();
        }
    }
}
