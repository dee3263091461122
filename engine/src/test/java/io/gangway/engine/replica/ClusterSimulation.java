package io.gangway.engine.replica;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.ConflictException;
import io.gangway.Isolation;
import io.gangway.Options;
import io.gangway.OutcomeUnknownException;
import io.gangway.PreparedTransaction;
import io.gangway.SnapshotExpiredException;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.UnavailableException;
import io.gangway.engine.Engine;
import io.gangway.io.Call;
import io.gangway.testing.SmallSizes;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Three replicas with different clocks and buffers, behind a rough {@link Network}, under random work and crashes. One
 * thread, so a seed replays. The {@link Witness} checks that what commits is serializable; this checks what callers are
 * told, and that the replicas end up identical.
 */
final class ClusterSimulation {
    static final int KEYS = 12;

    private static final int ACTIONS = 250;

    /** A transaction that has done its work, and has yet to end. */
    private record Open(Seat seat, Replica replica, Transaction transaction, Deed deed) {}

    private record Tables(Table<Integer, String> rows, Table<String, String> marks) {}

    private final Network network;
    private final SplittableRandom random;
    private final Consumer<String> met;
    private final Witness witness;
    private final Map<Replica, Tables> tables = new IdentityHashMap<>();
    private final List<Open> open = new ArrayList<>();
    private final Map<Seat, List<Deed>> unknown = new HashMap<>();
    private final Set<Long> numbers = new HashSet<>();
    private int deeds;

    /** An asynchronous commit's callback cannot fail the test by itself. */
    private boolean misreported;

    ClusterSimulation(long seed, Consumer<String> met) {
        this.network = new Network(seed);
        this.random = network.random;
        this.met = met;
        this.witness = new Witness(network, seed % 2 == 0, met);
    }

    void run() {
        for (int i = 0; i < 3; i++) {
            Options.Builder options = Options.builder()
                    .writeBufferBytes(64L << (10 + 2 * i))
                    .cacheBytes(1 << 20)
                    .lockTimeout(Duration.ofMillis(300));
            Seat seat = network.add(options, i == 2 ? SmallSizes.SPILLING : SmallSizes.draw(random));
            seat.skew = Duration.ofMillis(random.nextInt(-2000, 2000));
            unknown.put(seat, new ArrayList<>());
        }
        network.seats.get(0).replica.nudge(true);
        network.seats.forEach(this::tablesOf);
        witness.watchTables();
        network.rough = true;
        for (int i = 0; i < ACTIONS; i++) {
            act(anySeat());
            network.run(random.nextInt(3));
            network.seats.stream().filter(Seat::hasCrashed).forEach(Seat::restart);
        }
        settle();
    }

    private Seat anySeat() {
        return network.seats.get(random.nextInt(network.seats.size()));
    }

    private Tables tablesOf(Seat seat) {
        Store store = seat.store();
        return tables.computeIfAbsent(
                seat.replica,
                opened -> new Tables(
                        store.table("rows", Codecs.INT, Codecs.STRING),
                        store.table("marks", Codecs.STRING, Codecs.STRING)));
    }

    private void act(Seat seat) {
        try {
            switch (random.nextInt(22)) {
                case 0, 1, 2, 3 -> IntStream.range(0, random.nextInt(1, 6)).forEach(each -> begin(seat));
                case 4, 5, 6, 7 -> endSome();
                case 8, 9 -> update(seat, 0);
                case 10 -> update(seat, 5);
                case 11, 12 -> read(seat);
                case 13 -> resolve(seat);
                case 14, 15 -> useServices(seat);
                case 16 -> seat.crashAfter(random.nextInt(40), this::crashed);
                case 17 -> seat.store().checkpoint();
                case 18 -> seat.sync();
                case 19 -> pull(seat);
                case 20 -> cutOff(seat);
                default -> restartSometimes(seat);
            }
        } catch (ConflictException | UnavailableException | OutcomeUnknownException | SnapshotExpiredException e) {
            met.accept(e.getClass().getSimpleName());
            if (random.nextBoolean()) {
                seat.deaf = false;
                seat.leaderless = false;
            }
        }
    }

    private void restartSometimes(Seat seat) {
        if (random.nextInt(4) == 0) {
            seat.restart();
        }
    }

    private void crashed(Call call) {
        boolean copying = call.callers(40).stream().anyMatch(caller -> caller.startsWith("Swap."));
        met.accept(copying ? "a crash in a copy" : "a crash");
    }

    private Deed newDeed() {
        Deed deed = new Deed("<deed " + deeds++ + ">");
        witness.undecided.put(deed.mark, deed);
        return deed;
    }

    private void begin(Seat seat) {
        Tables own = tablesOf(seat);
        boolean serializable = random.nextInt(4) > 0;
        Transaction transaction = seat.store().begin(serializable ? Isolation.SERIALIZABLE : Isolation.SNAPSHOT);
        Deed deed = newDeed();
        deed.act(transaction, own.rows, own.marks, serializable, random);
        open.add(new Open(seat, seat.replica, transaction, deed));
    }

    /** Asynchronous commits that follow each other share a batch. */
    private void endSome() {
        open.removeIf(stale -> stale.replica != stale.seat.replica);
        for (int count = random.nextInt(1, 5); count > 0 && !open.isEmpty(); count--) {
            Open ending = open.remove(random.nextInt(open.size()));
            Transaction transaction = ending.transaction;
            switch (random.nextInt(5)) {
                case 0 -> commit(ending.seat, ending.deed, transaction::commit);
                case 1 -> transaction.prepare(ending.deed.mark.getBytes(StandardCharsets.US_ASCII));
                default ->
                    transaction.commitAsync().whenComplete((done, failure) -> told(ending.seat, ending.deed, failure));
            }
        }
    }

    private void commit(Seat seat, Deed deed, Runnable commit) {
        try {
            commit.run();
        } catch (StoreException e) {
            told(seat, deed, e);
            throw e;
        }
        told(seat, deed, null);
    }

    /** The witness has applied whatever any replica has, so a commit that has returned is in the model. */
    private void told(Seat seat, Deed deed, Throwable failure) {
        if (failure instanceof OutcomeUnknownException) {
            unknown.get(seat).add(deed);
        } else {
            deed.told = failure == null ? Deed.Told.COMMITTED : Deed.Told.NOT_COMMITTED;
            misreported |= witness.committed.contains(deed.mark) != (failure == null);
        }
    }

    /** Runs an update, whose first runs lose to another seat, so that it takes the turn and keeps a third one out. */
    private void update(Seat seat, int losses) {
        Tables own = tablesOf(seat);
        Seat rival = network.seats.get((network.seats.indexOf(seat) + 1) % 3);
        Deed deed = newDeed();
        int[] runs = {0};
        commit(
                seat,
                deed,
                () -> seat.store().update(access -> {
                    deed.act(access, own.rows, own.marks, true, random);
                    if (runs[0]++ < losses) {
                        deed.change(access, own.rows, KEYS, access.get(own.rows, KEYS), random);
                        interfere(rival);
                    }
                }));
    }

    private void interfere(Seat rival) {
        Tables theirs = tablesOf(rival);
        Transaction transaction = rival.store().begin();
        Deed deed = newDeed();
        deed.put(transaction, theirs.rows, KEYS, random);
        transaction.put(theirs.marks, deed.mark, "");
        transaction.commitAsync().whenComplete((done, failure) -> told(rival, deed, failure));
        network.run(10);
    }

    /** A read sees a state from between its call and its return, and makes earlier unknown outcomes final. */
    private void read(Seat seat) {
        Table<Integer, String> rows = tablesOf(seat).rows;
        List<Deed> earlier = List.copyOf(unknown.get(seat));
        int first = witness.states.size() - 1;
        NavigableMap<Integer, String> seen = random.nextBoolean()
                ? Witness.contentOf(seat.store(), rows)
                : seat.store().compute(access -> Witness.contentOf(access, rows));
        assertThat(witness.states.subList(first, witness.states.size()))
                .as("the states during a read")
                .contains(seen);
        assertThat(witness.states).as("all states").contains(Witness.contentOf(seat.replica.local(), rows));
        for (Deed deed : earlier) {
            deed.told = witness.committed.contains(deed.mark) ? Deed.Told.COMMITTED : Deed.Told.NOT_COMMITTED;
            met.accept("an unknown outcome that was " + deed.told);
        }
        unknown.get(seat).removeAll(earlier);
    }

    private void resolve(Seat seat) {
        for (PreparedTransaction prepared : seat.store().prepared()) {
            String mark = new String(prepared.id(), StandardCharsets.US_ASCII);
            boolean commit = random.nextInt(4) > 0;
            try {
                (commit ? (Runnable) prepared::commit : (Runnable) prepared::rollback).run();
                assertThat(witness.committed.contains(mark))
                        .as("the outcome of " + mark)
                        .isEqualTo(commit);
            } catch (IllegalStateException e) {
                assertThat(e).hasMessageContaining("already committed or rolled back");
            }
        }
    }

    private void useServices(Seat seat) {
        Store store = seat.store();
        try {
            switch (random.nextInt(4)) {
                case 0 -> {
                    for (int i = 0; i < 40; i++) {
                        assertThat(numbers.add(store.sequence("ids").next()))
                                .as("a new number")
                                .isTrue();
                    }
                }
                case 1 -> store.dropTable("passing");
                case 2 -> TestStores.step(store);
                default ->
                    store.put(
                            store.table("passing", Codecs.INT, Codecs.INT),
                            random.nextInt(20),
                            0,
                            Duration.ofMillis(random.nextInt(1, 500)));
            }
        } catch (IllegalStateException e) {
            assertThat(e).hasMessageContaining("dropped");
        }
    }

    private void pull(Seat seat) {
        Seat source = anySeat();
        if (source == seat || source.replica.storedPosition().equals(Position.NONE)) {
            return;
        }
        if (random.nextInt(4) == 0) {
            // What the member that is lost has sent may take effect at any time.
            seat.wipe();
            unknown.get(seat).clear();
        } else if (random.nextBoolean()) {
            seat.crashAfter(random.nextInt(150), this::crashed);
        }
        Engine before = seat.engine();
        seat.pullFrom(source);
        met.accept(seat.engine() == before ? "a copy that was not needed" : "a copy");
        if (seat.hasCrashed()) {
            seat.restart();
        }
        if (seat.replica.storedPosition().equals(Position.NONE)) {
            seat.pullFrom(source);
        }
    }

    private void cutOff(Seat seat) {
        seat.deaf = true;
        seat.leaderless = random.nextInt(3) == 0;
        if (random.nextBoolean()) {
            endSome();
        }
    }

    private void settle() {
        network.rough = false;
        for (Seat seat : network.seats) {
            seat.deaf = false;
            seat.leaderless = false;
            seat.disk.faults().beforeEachCall(call -> {});
        }
        open.forEach(left -> left.transaction.close());
        do {
            network.run(500);
        } while (!network.isQuiet());
        assertThat(misreported).as("a caller was told the wrong outcome").isFalse();
        List<String> expected = witness.seat.describe();
        for (Seat seat : network.seats) {
            assertThat(seat.replica.failure()).isNull();
            assertThat(seat.describe()).containsExactlyElementsOf(expected);
            seat.store().verify();
        }
        network.seats.forEach(seat -> seat.replica.close());
        witness.seat.replica.close();
    }
}
