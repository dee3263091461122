package io.gangway.cluster.ratis;

import io.gangway.StoreException;
import io.gangway.engine.replica.Position;
import io.gangway.engine.replica.Replica;
import io.gangway.io.Environment;
import io.gangway.io.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.exceptions.StateMachineException;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;

/**
 * The replica, as Ratis's state machine. Thread-safe.
 *
 * <p>Its snapshot is the store itself, as far as that is durable. So Ratis is never asked to take one, and {@link
 * Upkeep} purges the log.
 */
final class Machine extends BaseStateMachine {
    private record Snapshot(TermIndex getTermIndex, List<FileInfo> getFiles) implements SnapshotInfo {}

    private static final CompletableFuture<Message> NO_REPLY = CompletableFuture.completedFuture(Message.EMPTY);

    private final Replica replica;
    private final Copies copies;
    private final Puller puller;
    private final Path storage;
    private Position shown = Position.NONE;
    private volatile LifeCycle.State state = LifeCycle.State.NEW;

    Machine(Replica replica, Copies copies, Puller puller, Path storage) {
        this.storage = storage;
        this.replica = replica;
        this.copies = copies;
        this.puller = puller;
    }

    static TermIndex termIndexOf(Position position) {
        return TermIndex.valueOf(position.term(), position.index());
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId group, RaftStorage files) throws IOException {
        super.initialize(server, group, files);
        reinitialize();
    }

    /**
     * Only reports the state that Ratis demands before a reload, since the copy is in place already. It must not wait,
     * because Ratis holds its server's lock.
     */
    @Override
    public void pause() {
        state = LifeCycle.State.PAUSED;
    }

    @Override
    public void reinitialize() {
        setLastAppliedTermIndex(termIndexOf(show(replica.durablePosition())));
        state = LifeCycle.State.RUNNING;
    }

    @Override
    public LifeCycle.State getLifeCycleState() {
        return state;
    }

    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
        // A pulled copy may be ahead of what Ratis has applied. It stays hidden until a leader asks for a snapshot,
        // because only then can Ratis move its log past the gap.
        Position durable = replica.durablePosition();
        Position snapshot = show(durable.index() <= getLastAppliedTermIndex().getIndex() ? durable : Position.NONE);
        return snapshot.equals(Position.NONE) ? null : new Snapshot(termIndexOf(snapshot), List.of());
    }

    /** Moves the snapshot that Ratis knows of up to a position, and returns where it is then. */
    private synchronized Position show(Position durable) {
        shown = durable.index() > shown.index() ? durable : shown;
        return shown;
    }

    /** A leader logs no entry that it cannot read, since that would stop every node of its version. */
    @Override
    public TransactionContext startTransaction(RaftClientRequest request) throws IOException {
        TransactionContext transaction = super.startTransaction(request);
        try {
            Replica.check(request.getMessage().getContent().toByteArray());
        } catch (StoreException e) {
            transaction.setException(e);
        }
        return transaction;
    }

    /**
     * Applies an entry, and never throws. A failure stops the store, which then refuses all later entries, and {@link
     * Upkeep} closes Ratis. If an exception met Ratis while it closes, it would wait for that entry for ever.
     */
    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        try {
            replica.apply(
                    entry.getTerm(),
                    entry.getIndex(),
                    entry.getStateMachineLogEntry().getLogData().toByteArray());
        } catch (RuntimeException | Error e) {
            replica.fail(e);
        }
        updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
        return NO_REPLY;
    }

    @Override
    public CompletableFuture<Message> queryStale(Message request, long minIndex) {
        try {
            byte[] answer = copies.answer(request.getContent().asReadOnlyByteBuffer());
            return CompletableFuture.completedFuture(Message.valueOf(UnsafeByteOperations.unsafeWrap(answer)));
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.failedFuture(new StateMachineException(e.toString()));
        }
    }

    /**
     * Starts a pull if one is needed, and answers at once: "no snapshot" until the copy is in place, so the leader
     * keeps asking. An answer that waited for the copy would make Ratis refuse all entries until a leader asked again,
     * which a new leader may never do.
     */
    @Override
    public CompletableFuture<@Nullable TermIndex> notifyInstallSnapshotFromLeader(
            RoleInfoProto role, TermIndex firstInLog) {
        Position durable = replica.durablePosition();
        if (Puller.reaches(durable, firstInLog.getIndex())) {
            show(durable);
            return CompletableFuture.completedFuture(termIndexOf(durable));
        }
        puller.pullSoon(role.getFollowerInfo().getLeaderInfo().getId().getAddress(), firstInLog.getIndex());
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public void notifyLeaderChanged(RaftGroupMemberId member, RaftPeerId leader) {
        replica.resend(true);
    }

    @Override
    public void notifyLeaderReady() {
        replica.resend(true);
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        // Ratis may report only that an earlier write has failed, and not why.
        long free = Environment.SYSTEM.disk().usableBytes(storage);
        replica.fail(new StoreException(
                "The cluster's log cannot be written, with " + free + " bytes of space left on its disk: "
                        + Text.quote(cause),
                cause));
    }
}
