package io.gangway.engine.replica;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.TestStores;
import io.gangway.engine.Engine;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Sizes;
import io.gangway.io.Call;
import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** One replica of a {@link Network} on a simulated disk, through its crashes. */
final class Seat {
    static final Path HOME = Path.of("/node").toAbsolutePath();
    static final Duration TIMEOUT = Duration.ofMillis(1500);

    Replica replica;
    SimulatedDisk disk = new SimulatedDisk();
    Duration skew = Duration.ZERO;

    /** Whether it hears nothing, and whether it also knows that and sends nothing. */
    boolean deaf;

    boolean leaderless;

    /** Runs whenever the replica is about to form a batch, or to send one again. */
    Runnable beforeSending = () -> {};

    /** What a crash has left. Its replica runs on, but nothing that it does from then on counts. */
    SimulatedDisk remains;

    /** The furthest that it has reported as durable. */
    long durableIndex = -1;

    private final Network network;
    private final Options options;
    private final Sizes sizes;
    private UUID id;
    private long incarnation;
    private int next;

    Seat(Network network, Options options, Sizes sizes) {
        this.network = network;
        this.options = options;
        this.sizes = sizes;
        this.id = new UUID(network.random.nextLong(), 0);
    }

    Store store() {
        return replica.store();
    }

    Engine engine() {
        return TestStores.engine(store());
    }

    void open() {
        Environment environment = new Environment(disk, network.clock(skew), false);
        replica = Replica.open(HOME, options, TIMEOUT, new Wire(), environment, sizes);
        assertThat(replica.storedPosition().index())
                .as("the position after a crash")
                .isGreaterThanOrEqualTo(durableIndex);
        next = (int) replica.storedPosition().index() + 1;
        replica.connect(id, ++incarnation);
    }

    /** Has the power fail, or the process die, before so many more calls to the disk. */
    void crashAfter(int calls, Consumer<Call> onCrash) {
        long at = disk.faults().calls() + calls;
        long seed = network.random.nextLong();
        SimulatedDisk running = disk;
        running.faults().beforeEachCall(call -> {
            if (call.number() == at && remains == null && running == disk) {
                remains = seed % 4 == 0 ? running.afterKill() : running.afterPowerCut(seed);
                onCrash.accept(call);
            }
        });
    }

    boolean hasCrashed() {
        return remains != null;
    }

    /** Starts again on what the crash has left, or after a clean close. */
    void restart() {
        replica.close();
        disk = remains == null ? disk : remains;
        remains = null;
        open();
    }

    /** Starts again as a new member with an empty disk. */
    void wipe() {
        remains = new SimulatedDisk();
        id = new UUID(network.random.nextLong(), 0);
        durableIndex = -1;
        restart();
    }

    void sync() {
        long index = replica.sync().index();
        durableIndex = hasCrashed() ? durableIndex : index;
    }

    void pullFrom(Seat source) {
        try (InputStream export = source.replica.export()) {
            long index = replica.replace(export).index();
            durableIndex = hasCrashed() ? durableIndex : index;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Describes its last record's LSN, time and hash, and each entry that it stores. */
    List<String> describe() {
        try (InputStream export = replica.export()) {
            Export.Content content = Export.read(export);
            List<String> lines = new ArrayList<>(List.of(content.point().toString()));
            for (Changes.Change entry; (entry = content.entries().next()) != null; ) {
                lines.add(HexFormat.of().formatHex(entry.key()) + " = "
                        + entry.value().hashCode() + " until " + entry.deadline());
            }
            return lines;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void move() {
        if (hasCrashed()) {
            return;
        }
        int count = deaf ? 0 : network.rough ? network.random.nextInt(4) : Integer.MAX_VALUE;
        for (; count > 0 && next < network.log.size() && !hasCrashed() && replica.failure() == null; count--) {
            applyNext();
        }
        replica.step();
        if (replica.failure() == null) {
            engine().blockedCommits().step();
            engine().log().step();
        }
    }

    void applyNext() {
        int index = next++;
        try {
            replica.apply(1, index, network.log.get(index));
        } catch (StoreException e) {
            assertThat(replica.failure()).as("the failure after " + e).isNotNull();
        }
    }

    boolean hasCaughtUp() {
        return next == network.log.size();
    }

    final class Wire implements Sequencer {
        @Override
        public boolean hasLeader() {
            beforeSending.run();
            return !leaderless && !hasCrashed();
        }

        @Override
        public boolean leads() {
            return network.seats.indexOf(Seat.this) == 0;
        }

        @Override
        public void send(byte[] entry) {
            if (!hasCrashed()) {
                network.send(entry);
            }
        }

        @Override
        public String trouble() {
            return "the test has cut it off";
        }

        @Override
        public void stop() {}
    }
}
