package io.gangway.cluster.ratis;

import io.gangway.io.Environment;
import io.gangway.io.Text;
import io.gangway.io.ThreadPool;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.ratis.client.RaftClientRpc;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcFactory;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.exceptions.GroupMismatchException;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.IOUtils;

/**
 * Connections to other nodes, by address, as one of Ratis's clients. Thread-safe. It makes each request once, to the
 * node that is named; retries and the choice of a node are its callers'.
 */
final class Peers implements Closeable {
    private static final int MAX_CAUSES = 10;

    /** Makes a request for the node with an id. */
    interface Maker {
        RaftClientRequest make(ClientId client, RaftPeerId server, long callId);
    }

    private final GrpcFactory factory;
    private final RaftProperties properties;
    private final ClientId client;
    private final Map<String, RaftClientRpc> open = new ConcurrentHashMap<>();

    /** Closes connections in the background, since that may take seconds. */
    private final ThreadPool closers = new ThreadPool(Environment.SYSTEM, "cluster-disconnect", 64);

    /**
     * The last call's number. It starts at random, since Ratis would take a number from before a restart for a repeat.
     */
    private final AtomicLong calls = new AtomicLong(ThreadLocalRandom.current().nextLong(Long.MAX_VALUE / 2));

    private volatile boolean closed;

    Peers(GrpcFactory factory, RaftProperties properties, UUID member) {
        this.factory = factory;
        this.properties = properties;
        this.client = ClientId.valueOf(member);
    }

    /** Returns a request that carries a message to a cluster's state machine. */
    static Maker message(RaftGroupId group, RaftClientRequest.Type type, byte[] bytes) {
        return (client, server, callId) -> RaftClientRequest.newBuilder()
                .setClientId(client)
                .setServerId(server)
                .setGroupId(group)
                .setCallId(callId)
                .setType(type)
                .setMessage(Message.valueOf(UnsafeByteOperations.unsafeWrap(bytes)))
                .build();
    }

    RaftClientRequest make(Maker maker, RaftPeerId server) {
        return maker.make(client, server, calls.incrementAndGet());
    }

    /** Makes a request, and waits up to three seconds. A reply that reports a failure is thrown. */
    RaftClientReply ask(String address, Maker maker) throws IOException {
        RaftClientRpc connection = connect(address);
        RaftClientReply reply;
        try {
            reply = connection.sendRequest(make(maker, RaftPeerId.valueOf(address)));
        } catch (IOException | RuntimeException e) {
            disconnect(address, connection);
            throw new IOException(address + " " + describe(e), e);
        }
        if (reply.getException() != null) {
            throw new IOException(address + " refuses: " + Text.quote(reply.getException()), reply.getException());
        }
        return reply;
    }

    /**
     * Makes a request without waiting. Any failure ends the connection's stream, so the next request gets a new one.
     */
    CompletableFuture<RaftClientReply> tell(String address, Maker maker) {
        try {
            RaftClientRpc connection = connect(address);
            return connection
                    .sendRequestAsyncUnordered(make(maker, RaftPeerId.valueOf(address)))
                    .whenComplete((reply, failure) -> {
                        if (failure != null) {
                            disconnect(address, connection);
                        }
                    });
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private RaftClientRpc connect(String address) throws IOException {
        RaftClientRpc connection = open.computeIfAbsent(address, absent -> {
            RaftClientRpc fresh = factory.newRaftClientRpc(client, properties);
            fresh.addRaftPeers(
                    RaftPeer.newBuilder().setId(address).setAddress(address).build());
            return fresh;
        });
        if (closed) {
            disconnect(address, connection);
            throw new IOException("The node is closing");
        }
        return connection;
    }

    private void disconnect(String address, RaftClientRpc connection) {
        if (open.remove(address, connection)) {
            closers.execute(() -> IOUtils.cleanup(null, connection));
        }
    }

    /** Says what a failed request tells of the node that it went to, as the rest of a sentence about that node. */
    static String describe(Throwable failure) {
        List<Throwable> causes = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .toList();
        if (causes.stream().anyMatch(GroupMismatchException.class::isInstance)) {
            return "belongs to another cluster, or to none";
        }
        return causes.stream()
                .filter(SSLException.class::isInstance)
                .findFirst()
                .map(tls -> "fails the TLS handshake, so check both nodes' certificates: " + Text.quote(tls))
                .orElse("does not answer, so check that it runs, and with the same TLS settings: "
                        + Text.quote(causes.get(causes.size() - 1)));
    }

    @Override
    public void close() {
        closed = true;
        open.forEach(this::disconnect);
        closers.close();
    }
}
