package io.gangway.cluster;

import io.gangway.Codecs;
import io.gangway.ConflictException;
import io.gangway.Options;
import io.gangway.OutcomeUnknownException;
import io.gangway.ReadAccess;
import io.gangway.SnapshotExpiredException;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.UnavailableException;
import io.gangway.WriteAccess;
import io.gangway.io.Concurrently;
import io.gangway.io.Text;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/**
 * A process with one node and its clients, which prints all that they do for {@link Histories}. Times are those of the
 * monotonic clock, which Linux's processes share. It ends when its node stops, or its parent does.
 */
final class Clients {
    private static final int KEYS = 3;

    /** Keys are used for so long, which keeps lists short, and a checker's search small. */
    private static final long EPOCH_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Node node;
    private final Store store;
    private final Table<Integer, Long> registers;
    private final Table<Integer, String> lists;
    private final AtomicLong ids;

    private Clients(Node node, long firstId) {
        this.node = node;
        this.store = node.store();
        this.registers = store.table("registers", Codecs.INT, Codecs.LONG);
        this.lists = store.table("lists", Codecs.INT, Codecs.STRING);
        this.ids = new AtomicLong(firstId);
    }

    /** Takes the directory, the address to listen at, the node's own, the members, and its first operation's id. */
    public static void main(String[] arguments) throws Exception {
        Concurrently.start(() -> {
            System.in.transferTo(OutputStream.nullOutputStream());
            Runtime.getRuntime().halt(0);
        });
        try {
            Node node = Node.open(
                    Path.of(arguments[0]),
                    optionsOf(arguments[2], List.of(arguments[3].split(",")))
                            .bind(arguments[1])
                            .build());
            Clients clients = null;
            while (clients == null) {
                try {
                    clients = new Clients(node, Long.parseLong(arguments[4]));
                } catch (UnavailableException | OutcomeUnknownException e) {
                    Thread.sleep(10);
                }
            }
            clients.run();
        } catch (StoreException | ExecutionException e) {
            e.printStackTrace();
            System.out.println("stopped " + Text.quote(e));
        }
        Runtime.getRuntime().halt(1);
    }

    static ClusterOptions.Builder optionsOf(String address, List<String> members) {
        return ClusterOptions.builder(address, members)
                .timeout(Duration.ofMillis(1500))
                .retainedLogBytes(128 << 10)
                .store(Options.builder()
                        .writeBufferBytes(256 << 10)
                        .maxLogBytes(8 << 20)
                        .build());
    }

    private void run() throws InterruptedException, ExecutionException {
        CompletionService<Void> threads = new ExecutorCompletionService<>(Executors.newCachedThreadPool());
        for (int number = 0; number < 4; number++) {
            boolean control = number == 0;
            threads.submit(() -> {
                while (true) {
                    act(control);
                    Thread.sleep(ThreadLocalRandom.current().nextInt(30));
                }
            });
        }
        threads.take().get();
    }

    private void act(boolean control) {
        long id = ids.incrementAndGet();
        long call = System.nanoTime();
        int choice = ThreadLocalRandom.current().nextInt(control ? 2 : 5);
        ReadAccess reads = control ? node.local() : store;
        String kind = control ? "stale-" : "";
        try {
            switch (choice) {
                case 0 -> {
                    int key = anyKey();
                    print(kind + "get", id, call, key, reads.getOrDefault(registers, key, 0L));
                }
                case 1 -> {
                    int key = anyKey();
                    print(kind + "transaction", id, call, "r" + key + "=" + reads.getOrDefault(lists, key, ""));
                }
                case 2 -> {
                    int key = anyKey();
                    print("put", id, call, key, id);
                    store.put(registers, key, id);
                }
                case 3 -> store.update(writes -> append(writes, id, call));
                default -> {
                    try (Transaction transaction = store.begin()) {
                        append(transaction, id, call);
                        transaction.commit();
                    }
                }
            }
            print("done", id, System.nanoTime());
        } catch (ConflictException | UnavailableException | SnapshotExpiredException e) {
            print("failed", id, System.nanoTime());
        } catch (OutcomeUnknownException e) {
            print("unknown", id, System.nanoTime());
        }
    }

    /** Each run is printed before its commit, and takes the place of the one before. */
    private void append(WriteAccess writes, long id, long call) {
        int read = anyKey();
        int appended = anyKey();
        String other = writes.getOrDefault(lists, read, "");
        String own = writes.getOrDefault(lists, appended, "");
        writes.put(lists, appended, own + id + ",");
        print("transaction", id, call, "r" + read + "=" + other, "a" + appended + "=" + own);
    }

    private static int anyKey() {
        return (int) (System.nanoTime() / EPOCH_NANOS * KEYS)
                + ThreadLocalRandom.current().nextInt(KEYS);
    }

    /** A line that a kill has cut short lacks its full stop. */
    private static void print(Object... words) {
        System.out.println(Arrays.stream(words).map(String::valueOf).collect(Collectors.joining(" ", "", " .")));
    }
}
