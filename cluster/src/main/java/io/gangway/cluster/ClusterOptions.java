package io.gangway.cluster;

import io.gangway.Options;
import io.gangway.cluster.ratis.Address;
import io.gangway.cluster.ratis.Config;
import io.gangway.engine.replica.Replica;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** How a {@link Node} is opened. Immutable. */
public final class ClusterOptions {
    private final Config config;

    private ClusterOptions(Config config) {
        this.config = config;
    }

    /**
     * Returns a builder that holds the defaults. Addresses are {@code host:port}, with an IPv6 host in brackets.
     *
     * @param address this node's, at which the others reach it. It belongs to the node's directory for good.
     * @param members every member's, this node's too, spelled and ordered alike on all nodes
     * @throws IllegalArgumentException if an address is malformed or listed twice, or this node's is not listed
     */
    public static Builder builder(String address, List<String> members) {
        return new Builder(address, members);
    }

    Config config() {
        return config;
    }

    /** Collects the options. One thread at a time. A value out of range is an {@link IllegalArgumentException}. */
    public static final class Builder {
        private static final Duration MIN_ELECTION_TIMEOUT = Duration.ofMillis(20);
        private static final Duration MAX_ELECTION_TIMEOUT = Duration.ofMinutes(10);

        private final Address address;
        private final List<Address> members;
        private Options store = Options.builder().build();
        private Address bind;
        private Config.@Nullable Tls tls;
        private boolean plaintext;
        private Duration timeout = Duration.ofSeconds(10);
        private Duration electionTimeout = Duration.ofMillis(500);
        private @Nullable Path seed;
        private long retainedLogBytes = 1 << 30;

        private Builder(String own, List<String> listed) {
            address = Address.parse(Objects.requireNonNull(own, "address"));
            members = Objects.requireNonNull(listed, "members").stream()
                    .map(Address::parse)
                    .toList();
            bind = address;
            if (!members.contains(address)) {
                throw new IllegalArgumentException(
                        "The members " + members + " must list this node's own address " + address + ", spelled alike");
            }
            if (members.stream()
                            .map(member -> member.text().toLowerCase(Locale.ROOT))
                            .distinct()
                            .count()
                    < members.size()) {
                throw new IllegalArgumentException("The members " + members + " list an address twice");
            }
        }

        /** Sets the options of this node's copy of the store. They may be neither read-only nor name an archive. */
        public Builder store(Options options) {
            Replica.check(Objects.requireNonNull(options, "options"));
            store = options;
            return this;
        }

        /** Sets the one address at which the node listens. The default is its own. */
        public Builder bind(String address) {
            bind = Address.parse(Objects.requireNonNull(address, "address"));
            return this;
        }

        /**
         * Has the nodes use mutual TLS. Each one's certificate must name the host of its address, and serve both
         * servers and clients. Whoever has a certificate that is trusted can read and change the store.
         */
        public Builder tls(KeyManager keys, TrustManager trust) {
            tls = new Config.Tls(Objects.requireNonNull(keys, "keys"), Objects.requireNonNull(trust, "trust"));
            return this;
        }

        /** Does without TLS, so that whoever reaches the node's port can read and change the store. */
        public Builder plaintext() {
            plaintext = true;
            return this;
        }

        /** Sets how long a call waits for the cluster: any positive time. The default is 10 seconds. */
        public Builder timeout(Duration timeout) {
            if (Objects.requireNonNull(timeout, "timeout").isNegative() || timeout.isZero()) {
                throw new IllegalArgumentException("timeout must be positive, but is " + timeout);
            }
            this.timeout = timeout;
            return this;
        }

        /**
         * Sets after how much silence of the leader an election begins, from 20 ms to 10 minutes. Each wait is drawn
         * between this and its double. The default is 500 ms. Give all nodes the same.
         */
        public Builder electionTimeout(Duration timeout) {
            if (Objects.requireNonNull(timeout, "electionTimeout").compareTo(MIN_ELECTION_TIMEOUT) < 0
                    || timeout.compareTo(MAX_ELECTION_TIMEOUT) > 0) {
                throw new IllegalArgumentException(
                        "electionTimeout must be from 20 ms to 10 minutes, but is " + timeout);
            }
            electionTimeout = timeout;
            return this;
        }

        /**
         * Sets a new cluster's first data: a backup, a closed store, or the directory of a stopped node. It is only
         * read, by the first listed node as it founds the cluster, and is ignored once the cluster exists.
         */
        public Builder seed(Path backup) {
            seed = Objects.requireNonNull(backup, "backup").toAbsolutePath();
            return this;
        }

        /** Tests keep little, so that a node soon needs a copy. */
        Builder retainedLogBytes(long bytes) {
            retainedLogBytes = bytes;
            return this;
        }

        /**
         * Returns the options as they now stand.
         *
         * @throws IllegalArgumentException if both {@link #tls} and {@link #plaintext} were chosen, or neither although
         *     an address is not on the loopback interface
         */
        public ClusterOptions build() {
            if (tls != null && plaintext) {
                throw new IllegalArgumentException("Choose one of tls and plaintext");
            }
            if (tls == null
                    && !plaintext
                    && !(bind.isLoopback() && members.stream().allMatch(Address::isLoopback))) {
                throw new IllegalArgumentException("Choose tls or plaintext, since the cluster reaches beyond loopback."
                        + " Without TLS, whoever reaches a node's port can read and change the store");
            }
            return new ClusterOptions(
                    new Config(address, members, bind, store, tls, timeout, electionTimeout, seed, retainedLogBytes));
        }
    }
}
