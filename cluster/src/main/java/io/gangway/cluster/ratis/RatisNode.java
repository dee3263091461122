package io.gangway.cluster.ratis;

import io.gangway.ReadAccess;
import io.gangway.Store;
import io.gangway.cluster.Node;
import io.gangway.cluster.NodeMXBean;
import io.gangway.engine.common.Errors;
import io.gangway.engine.replica.Position;
import io.gangway.engine.replica.Replica;
import io.gangway.engine.spi.Beans;
import io.gangway.engine.spi.BranchStore;
import io.gangway.io.Clock;
import io.gangway.io.Environment;
import io.gangway.io.Resources;
import io.gangway.io.Text;
import io.gangway.io.Threads;
import io.gangway.io.Worker;
import io.gangway.io.metrics.Meters;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import javax.management.StandardMBean;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcFactory;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;

/** A {@link Node}: it assembles a replica, a Ratis server and the work between them, and takes them apart again. */
public final class RatisNode implements Node {
    private static final Logger LOG = System.getLogger(RatisNode.class.getName());

    static {
        // Ratis would end the application for a port that is taken, and takes over its handler of uncaught exceptions.
        Thread.UncaughtExceptionHandler applications = Thread.getDefaultUncaughtExceptionHandler();
        ExitUtils.disableSystemExit();
        Thread.setDefaultUncaughtExceptionHandler(applications);
    }

    private final Config config;
    private final Replica replica;
    private final Group group = new Group();
    private final Parts parts;
    private final Status status;

    private RatisNode(Config config, Membership membership, Replica replica, Link link, Resources owned)
            throws IOException {
        this.config = config;
        this.replica = replica;
        RaftProperties properties = RatisSettings.of(
                config, membership.storage(), config.isFirst() && membership.stage() == Membership.Stage.NEW);
        Parameters parameters = RatisSettings.parametersOf(config);
        GrpcFactory connections = new GrpcFactory(parameters);
        Peers peers = new Peers(connections, properties, membership.id());
        Trouble trouble = new Trouble(config.own());
        Copies copies = owned.add(new Copies(replica));
        Puller puller = new Puller(replica, membership, peers, trouble);
        RaftServer server = owned.add(RaftServer.newBuilder()
                .setServerId(membership.peer().getId())
                .setGroup(groupToRecover(membership, replica.storedPosition()))
                .setOption(RaftStorage.StartupOption.RECOVER)
                .setStateMachine(new Machine(replica, copies, puller, membership.storage()))
                .setProperties(properties)
                .setParameters(parameters)
                .build());
        parts = new Parts(config, membership, replica, server, group, peers, copies, puller, trouble);
        Reachability reachability =
                new Reachability(parts, owned.add(new Peers(connections, properties, membership.id())));
        status = new Status(parts, reachability);
        link.wire(parts, owned.add(new Peers(connections, properties, membership.id())), status, () -> stop(owned));

        // These close in the opposite order: the connections first, which ends the waits of the threads.
        owned.add(puller);
        Worker joining = owned.add(new Worker(Environment.SYSTEM, "cluster-joining", new Joining(parts)::step));
        Worker upkeep =
                owned.add(new Worker(Environment.SYSTEM, "cluster-upkeep", new Upkeep(parts, reachability)::step));
        owned.add(peers);
        start(server, membership);
        register(owned);
        joining.wake();
        upkeep.wake();
    }

    /** See {@link Node#open}. */
    public static Node open(Path given, Config config) {

        Path directory = given.toAbsolutePath();
        Resources owned = new Resources();
        Link link = new Link();
        Resources onFailure = new Resources();
        try {
            Premises.checkPort(directory, config.bind());
            Premises.checkSeed(config, Membership.read(directory, config.own()));
            Replica replica = Replica.open(directory, config.store(), config.timeout(), link);
            onFailure.add(replica::close);
            onFailure.add(owned);
            // Only now is the directory locked.
            Membership membership = Membership.read(directory, config.own());
            Premises.checkFiles(membership, replica.storedPosition());
            Premises.clearUnusedLog(membership);
            membership.save();
            replica.connect(membership.id(), membership.incarnation());
            return new RatisNode(config, membership, replica, link, owned);
        } catch (IOException e) {
            onFailure.closeAfter(e);
            throw Errors.of(e);
        } catch (RuntimeException | Error e) {
            onFailure.closeAfter(e);
            throw e;
        }
    }

    /**
     * Returns the group that Ratis starts with, or null if the node has none yet. Its list of members is empty, since
     * the log has them, except for a founder that may not have logged itself yet.
     */
    private static @Nullable RaftGroup groupToRecover(Membership membership, Position stored) {
        if (!membership.hasLog()) {
            return null;
        }
        boolean alone = membership.stage() == Membership.Stage.FOUNDING && stored.equals(Position.NONE);
        return RaftGroup.valueOf(membership.groupId(), alone ? List.of(membership.peer()) : List.of());
    }

    private void start(RaftServer server, Membership membership) throws IOException {
        try {
            server.start();
        } catch (ExitUtils.ExitException e) {
            throw Premises.cannotListen(config.bind(), Objects.requireNonNullElse(e.getCause(), e));
        } catch (CompletionException | IllegalStateException e) {
            Throwable cause = Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                    .limit(10)
                    .reduce(e, (outer, inner) -> inner);
            throw Membership.damage(membership.storage(), "cannot be read by Ratis: " + Text.quote(cause), e);
        }
        if (membership.hasLog()) {
            group.attach(server.getDivision(membership.groupId()));
        }
    }

    private void register(Resources owned) {
        BranchStore store = (BranchStore) replica.store();
        MeterRegistry registry = store.meterRegistry();
        if (registry != null) {
            status.register(owned.add(new Meters(registry, store.directory())));
        }
        owned.add(Beans.register(new StandardMBean(status, NodeMXBean.class, true), "Node", store.directory())::run);
    }

    @Override
    public boolean awaitReady(Duration timeout) {
        return replica.awaitBarrier(Clock.toNanos(Objects.requireNonNull(timeout, "timeout")));
    }

    @Override
    public Store store() {
        return replica.store();
    }

    @Override
    public ReadAccess local() {
        return replica.local();
    }

    @Override
    public Optional<String> leader() {
        return Optional.ofNullable(status.getLeader());
    }

    @Override
    public SortedSet<String> members() {
        return Collections.unmodifiableSortedSet(group.members());
    }

    @Override
    public void removeMember(String address) {
        new Removing(
                        parts,
                        Address.parse(Objects.requireNonNull(address, "address"))
                                .text())
                .run();
    }

    @Override
    public NodeMXBean status() {
        return status;
    }

    @Override
    public void close() {
        replica.close();
    }

    /** The replica calls this as it closes, whether through this node or through its store. */
    private void stop(Resources owned) {
        boolean interrupted = Thread.interrupted();
        try (owned) {
            group.awaitSafeToClose();
            group.running().filter(own -> own.getInfo().isLeader()).ifPresent(this::handOver);
        } catch (IOException e) {
            throw Errors.of(e);
        } finally {
            Threads.restore(interrupted);
        }
    }

    /** Makes the follower that has answered last the leader, which spares the others the wait for an election. */
    private void handOver(RaftServer.Division own) {
        long patienceMillis = 2 * config.electionTimeout().toMillis();
        Optional<RaftPeerId> heir = own.getInfo().getRoleInfoProto().getLeaderInfo().getFollowerInfoList().stream()
                .filter(follower -> follower.getLastRpcElapsedTimeMs() < patienceMillis / 2)
                .min(Comparator.comparingLong(ServerRpcProto::getLastRpcElapsedTimeMs))
                .map(follower -> RaftPeerId.valueOf(follower.getId().getId()));
        try {
            if (heir.isPresent()) {
                parts.server()
                        .transferLeadership(new TransferLeadershipRequest(
                                ClientId.randomId(),
                                own.getId(),
                                own.getMemberId().getGroupId(),
                                0,
                                heir.get(),
                                patienceMillis));
            }
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "The others will elect a leader by themselves", e);
        }
    }

    @Override
    public String toString() {
        return "node " + config.own();
    }
}
