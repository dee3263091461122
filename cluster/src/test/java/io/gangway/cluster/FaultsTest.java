package io.gangway.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.io.Concurrently;
import io.gangway.simulation.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.ratis.util.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three processes under load, and one fault after another. No acknowledged commit may be lost or doubled, and the
 * histories must be linearizable and serializable; those of clients that read without the barrier must not be.
 */
@EnabledOnOs(OS.LINUX)
class FaultsTest {
    private static final Path DISK = Path.of("../tools/power-cut-disk");

    private enum Fault {
        KILL,
        FREEZE,
        PARTITION,
        WIPE,
        FULL_DISK,
        POWER_CUT
    }

    private final long seed = Long.getLong("seed", 1);
    private final SplittableRandom random = new SplittableRandom(seed);
    private final Histories histories = new Histories();
    private final List<Host> hosts = new ArrayList<>();
    private final List<Path> disks = new ArrayList<>();
    private final Map<Integer, List<Long>> lists = new HashMap<>();
    private final Map<Integer, Long> registers = new HashMap<>();

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path home;

    @AfterEach
    void stop() throws IOException {
        for (Host host : hosts) {
            host.close();
        }
        for (Path disk : disks) {
            Shell.run(DISK, "stop", disk);
        }
    }

    @Test
    void aFewFaultsLoseNothing() throws Exception {
        run(false, List.of(Fault.PARTITION, Fault.KILL, Fault.FREEZE));
    }

    @Test
    @Tag("real-faults")
    void hundredsOfFaultsLoseNothingAndPorcupineAgrees() throws Exception {
        List<Fault> kinds = List.of(
                Fault.POWER_CUT,
                Fault.FULL_DISK,
                Fault.WIPE,
                Fault.KILL,
                Fault.KILL,
                Fault.FREEZE,
                Fault.FREEZE,
                Fault.PARTITION,
                Fault.PARTITION,
                Fault.PARTITION);
        List<Fault> faults = new ArrayList<>();
        while (faults.size() < Integer.getInteger("faults", 200)) {
            faults.add(kinds.get(faults.size() % kinds.size()));
        }
        Collections.shuffle(faults, new Random(seed));
        run(true, faults);

        assertThat(porcupine(false)).endsWith("Ok");
        assertThat(porcupine(true)).endsWith("Illegal");
    }

    private String porcupine(boolean withControl) throws IOException {
        Path history = Files.write(home.resolve("registers"), histories.registers(registers, withControl));
        return Shell.run("go", "run", "-C", "src/test/porcupine", ".", history);
    }

    private void run(boolean onDisks, List<Fault> faults) throws Exception {
        System.out.println("Seed " + seed + ", logs in " + home);
        List<String> members = Ports.freeAddresses(3);
        for (int number = 0; number < 3; number++) {
            Path place = home.resolve("host-" + number);
            if (onDisks) {
                Shell.run(DISK, "start", place, 192);
                disks.add(place);
            }
            hosts.add(new Host(
                    place.resolve("live/node"),
                    home.resolve(number + ".log"),
                    members.get(number),
                    members,
                    histories));
            hosts.get(number).start();
        }
        awaitAllWriting("the start");
        for (int i = 0; i < faults.size(); i++) {
            inflict(faults.get(i), hosts.get(random.nextInt(3)));
            awaitAllWriting("fault " + i + ", " + faults.get(i));
        }
        readWhatIsStored();

        System.out.println(
                faults.stream().collect(Collectors.groupingBy(fault -> fault, TreeMap::new, Collectors.counting()))
                        + ": " + histories.outcomes());
        assertThat(histories.anomalies(lists, false)).isEmpty();
        assertThat(histories.anomalies(lists, true))
                .as("with reads that pass no barrier")
                .anyMatch(anomaly -> anomaly.startsWith("cycle"));
    }

    private void awaitAllWriting(String after) throws InterruptedException {
        List<Long> before = hosts.stream().map(host -> host.acknowledged.get()).toList();
        long began = System.nanoTime();
        for (Host host : hosts) {
            while (host.acknowledged.get() < before.get(hosts.indexOf(host)) + 5) {
                assertThat(hosts)
                        .as("after " + after)
                        .allSatisfy(any -> assertThat(any.stopped).isNull());
                assertThat(Duration.ofNanos(System.nanoTime() - began))
                        .as(host.address + " does not write after " + after)
                        .isLessThan(Nodes.PATIENCE.multipliedBy(2));
                Thread.sleep(20);
            }
        }
        System.out.println("All write " + (System.nanoTime() - began) / 1_000_000 + " ms after " + after);
    }

    private void inflict(Fault fault, Host victim) throws Exception {
        switch (fault) {
            case KILL -> {
                victim.kill();
                victim.start();
            }
            case FREEZE -> {
                victim.signal("STOP");
                Thread.sleep(random.nextInt(200, 2500));
                victim.signal("CONT");
            }
            case PARTITION -> partition(victim);
            case WIPE -> {
                victim.kill();
                FileUtils.deleteFully(victim.directory);
                victim.start();
            }
            case FULL_DISK -> fill(victim);
            case POWER_CUT -> cutAllPower();
        }
    }

    /** The victim loses the connections that it has made, those made to it, or all; of one other host or of both. */
    private void partition(Host victim) throws InterruptedException {
        List<Host> others = hosts.stream()
                .filter(host -> host != victim)
                .skip(random.nextInt(4) / 3)
                .toList();
        int way = random.nextInt(4);
        if (way != 2) {
            victim.proxy.holdBack(others.stream().map(Host::pid).collect(Collectors.toSet()));
        }
        if (way != 3) {
            others.forEach(other -> other.proxy.holdBack(Set.of(victim.pid())));
        }
        Thread.sleep(random.nextInt(1500, 3500));
        hosts.forEach(host -> host.proxy.holdBack(Set.of()));
    }

    /** The disk is kept full until the node has stopped. */
    private void fill(Host victim) throws Exception {
        Path filler = victim.directory.resolveSibling("filler");
        long began = System.nanoTime();
        while (victim.stopped == null) {
            assertThat(Duration.ofNanos(System.nanoTime() - began))
                    .as("a node runs on a full disk")
                    .isLessThan(Nodes.PATIENCE);
            Shell.run(
                    "sh",
                    "-c",
                    "for n in 16M 1M 4K; do while fallocate -o $(stat -c %s \"$0\" || echo 0)"
                            + " -l $n \"$0\"; do :; done; done",
                    filler);
            Thread.sleep(100);
        }
        assertThat(victim.stopped).containsIgnoringCase("space");
        victim.kill();
        Files.delete(filler);
        victim.start();
    }

    /**
     * Each disk stalls in a flush, and the clients are frozen before any is cut, so all they were told came earlier.
     */
    private void cutAllPower() throws Exception {
        Concurrently.start(3, number -> Shell.run(DISK, "hold", disks.get(number)))
                .join();
        Thread.sleep(random.nextInt(100));
        for (Host host : hosts) {
            host.signal("STOP");
        }
        for (Path disk : disks) {
            Shell.run(DISK, "cut", disk, "cut", random.nextInt(101), random.nextInt(1 << 20));
        }
        hosts.forEach(Host::kill);
        Concurrently.start(3, number -> Shell.run(DISK, "reboot", disks.get(number), "cut"))
                .join();
        for (Path disk : disks) {
            Shell.run(DISK, "drop", disk, "cut");
        }
        for (Host host : hosts) {
            host.start();
        }
    }

    private void readWhatIsStored() {
        hosts.forEach(Host::kill);
        List<Node> nodes = hosts.stream().map(Host::openHere).toList();
        try {
            Store first = nodes.get(0).store();
            first.scan(first.table("lists", Codecs.INT, Codecs.STRING), Range.all()).stream()
                    .forEach(row -> lists.put(row.getKey(), Histories.idsIn(row.getValue())));
            first.scan(first.table("registers", Codecs.INT, Codecs.LONG), Range.all()).stream()
                    .forEach(row -> registers.put(row.getKey(), row.getValue()));
            for (Node node : nodes) {
                node.store().verify();
                assertThat(contentOf(node.store()))
                        .as("what " + node + " holds")
                        .isEqualTo(contentOf(first));
            }
        } finally {
            Concurrently.start(3, number -> nodes.get(number).close()).join();
        }
    }

    private static List<String> contentOf(Store store) {
        return Stream.of("lists", "registers")
                .flatMap(name -> store.scan(store.table(name), Range.all()).stream())
                .map(row -> Arrays.toString(row.getKey()) + Arrays.hashCode(row.getValue()))
                .toList();
    }
}
