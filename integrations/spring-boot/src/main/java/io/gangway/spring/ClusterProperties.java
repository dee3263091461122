package io.gangway.spring;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code gangway.cluster} properties. One that is null keeps the default. */
final class ClusterProperties {
    /** This node's host:port. With it, the store is a node of a cluster, which needs gangway-cluster. */
    private @Nullable String address;

    /** Every member's host:port, this node's too, spelled and ordered alike on all nodes. */
    private List<String> members = List.of();

    /** The host:port at which the node listens. By default its own. */
    private @Nullable String bind;

    /** Name of the SSL bundle for mutual TLS. Beyond loopback, either this or plaintext is required. */
    private @Nullable String sslBundle;

    /** Whether to do without TLS, so that whoever reaches the port can read and change the store. */
    private boolean plaintext;

    /** Longest wait of a call for the cluster. By default 10s. */
    private @Nullable Duration timeout;

    /** Silence of the leader after which an election begins. By default 500ms. */
    private @Nullable Duration electionTimeout;

    /** Directory of a backup or a closed store that a new cluster begins with, as a file path. */
    private @Nullable String seed;

    /** How long start-up waits for the node to be ready, and then fails. By default it does not wait. */
    private @Nullable Duration readyTimeout;

    public @Nullable String getAddress() {
        return address;
    }

    public void setAddress(@Nullable String address) {
        this.address = address;
    }

    public List<String> getMembers() {
        return members;
    }

    public void setMembers(List<String> members) {
        this.members = members;
    }

    public @Nullable String getBind() {
        return bind;
    }

    public void setBind(@Nullable String bind) {
        this.bind = bind;
    }

    public @Nullable String getSslBundle() {
        return sslBundle;
    }

    public void setSslBundle(@Nullable String sslBundle) {
        this.sslBundle = sslBundle;
    }

    public boolean isPlaintext() {
        return plaintext;
    }

    public void setPlaintext(boolean plaintext) {
        this.plaintext = plaintext;
    }

    public @Nullable Duration getTimeout() {
        return timeout;
    }

    public void setTimeout(@Nullable Duration timeout) {
        this.timeout = timeout;
    }

    public @Nullable Duration getElectionTimeout() {
        return electionTimeout;
    }

    public void setElectionTimeout(@Nullable Duration electionTimeout) {
        this.electionTimeout = electionTimeout;
    }

    public @Nullable String getSeed() {
        return seed;
    }

    public void setSeed(@Nullable String seed) {
        this.seed = seed;
    }

    public @Nullable Duration getReadyTimeout() {
        return readyTimeout;
    }

    public void setReadyTimeout(@Nullable Duration readyTimeout) {
        this.readyTimeout = readyTimeout;
    }

    boolean isGiven() {
        return address != null && !address.isBlank();
    }
}
