package io.gangway.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Durability;
import io.gangway.Isolation;
import io.gangway.Snapshot;
import io.gangway.Transaction;
import io.gangway.io.SimulatedDisk;
import io.gangway.testing.Bytes;
import io.gangway.testing.Seeds;
import io.gangway.testing.SmallSizes;
import io.gangway.testing.StoreFixture;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random work on a store with the smallest budgets, compared at every step with a {@link TreeMap} for each table. */
class ModelTest extends StoreFixture {
    private static final int STEPS = Integer.getInteger("steps", 1200);

    /** Committed models are never changed, so a snapshot's model is a copy of this map. */
    private final Map<String, TableModel> committed = new TreeMap<>();

    private final List<Past> snapshots = new ArrayList<>();
    private Random random;
    private int tables;

    private record Past(Snapshot snapshot, Map<String, TableModel> models) {}

    static LongStream seeds() {
        return Seeds.first(4);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void theStoreBehavesLikeASortedMap(long seed) {
        random = new Random(seed);
        sizes = SmallSizes.draw(new SplittableRandom(seed));
        disk = new SimulatedDisk();
        reopen();
        tables = seed % 3 == 0 ? 40 : 3;
        for (int step = 0; step < STEPS; step++) {
            step();
        }
        compareAll();
        restart(this::reopen);
    }

    private void step() {
        int choice = random.nextInt(1000);
        if (choice < 600) {
            transact();
        } else if (choice < 800) {
            TableModel model = anyTable();
            model.read(store, store.table(model.name));
        } else if (choice < 920) {
            readThePast();
        } else if (choice < 960) {
            takeSnapshot();
        } else if (choice < 985) {
            store.checkpoint();
        } else if (choice < 990) {
            store.compact();
        } else if (choice < 993) {
            drop(anyTable().name);
        } else {
            store.sync();
            restart(random.nextBoolean() ? this::reopen : this::crash);
        }
    }

    private void transact() {
        List<TableModel> chosen = List.of(anyTable(), anyTable());
        Map<String, TableModel> changed = new HashMap<>();
        try (Transaction tx = store.begin(Isolation.values()[random.nextInt(2)])) {
            for (int count = 1 + random.nextInt(6); count > 0; count--) {
                TableModel original = chosen.get(random.nextInt(2));
                TableModel model = changed.computeIfAbsent(original.name, name -> original.copy());
                model.write(tx, store.table(model.name));
                if (random.nextInt(4) == 0) {
                    model.read(tx, store.table(model.name));
                }
            }
            switch (random.nextInt(10)) {
                case 0 -> changed.clear();
                case 1 -> tx.commitAsync().join();
                case 2 -> tx.prepare(Bytes.bytes(1)).commit();
                case 3 -> tx.commit();
                default -> tx.commit(Durability.DEFERRED);
            }
        }
        committed.putAll(changed);
    }

    private void takeSnapshot() {
        if (snapshots.size() == 4) {
            Past old = snapshots.remove(random.nextInt(4));
            old.models.values().forEach(model -> model.readAll(old.snapshot, store.table(model.name)));
            old.snapshot.close();
        }
        snapshots.add(new Past(store.snapshot(), new TreeMap<>(committed)));
    }

    private void readThePast() {
        String name = anyTable().name;
        for (Past past : snapshots) {
            past.models.getOrDefault(name, new TableModel(name, random)).read(past.snapshot, store.table(name));
        }
    }

    private void drop(String name) {
        store.dropTable(name);
        committed.remove(name);
        snapshots.forEach(past -> past.models.remove(name));
    }

    private void restart(Runnable how) {
        snapshots.clear();
        how.run();
        compareAll();
    }

    private void compareAll() {
        assertThat(store.tableNames()).containsAll(committed.keySet()).hasSize(committed.size() + 1);
        committed.values().forEach(model -> model.readAll(store, store.table(model.name)));
        store.verify();
    }

    private TableModel anyTable() {
        String name = "table" + random.nextInt(1 + random.nextInt(tables));
        store.table(name);
        return committed.computeIfAbsent(name, absent -> new TableModel(name, random));
    }
}
