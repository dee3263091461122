package io.gangway.cluster.ratis;

import io.gangway.Options;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** The options of a node, checked. */
public record Config(
        Address address,
        List<Address> members,
        Address bind,
        Options store,
        @Nullable Tls tls,
        Duration timeout,
        Duration electionTimeout,
        @Nullable Path seed,
        long retainedLogBytes) {
    /** What mutual TLS needs. */
    public record Tls(KeyManager keys, TrustManager trust) {}

    String own() {
        return address.text();
    }

    List<String> listed() {
        return members.stream().map(Address::text).toList();
    }

    List<String> others() {
        return listed().stream().filter(other -> !other.equals(own())).toList();
    }

    /** Says whether this is the one node that may found the cluster. */
    boolean isFirst() {
        return members.get(0).equals(address);
    }
}
