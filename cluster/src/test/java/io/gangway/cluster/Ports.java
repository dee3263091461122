package io.gangway.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Ports of 127.0.0.1 for nodes. */
final class Ports {
    /** Below those that Linux gives to outgoing connections, so that a stopped node finds its own free again. */
    private static final AtomicInteger NEXT =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(20_000, 30_000));

    private Ports() {}

    static String freeAddress() {
        while (true) {
            try (ServerSocket probe = listen(NEXT.getAndIncrement())) {
                return "127.0.0.1:" + probe.getLocalPort();
            } catch (IOException taken) {
                assertThat(NEXT.get()).as("the next port").isLessThan(32_768);
            }
        }
    }

    static List<String> freeAddresses(int count) {
        return Stream.generate(Ports::freeAddress).limit(count).toList();
    }

    static ServerSocket listen(int port) throws IOException {
        return new ServerSocket(port, 50, InetAddress.getByName("127.0.0.1"));
    }

    static int portOf(String address) {
        return Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
    }
}
