package io.gangway.engine.replica;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Range;
import io.gangway.Table;
import io.gangway.WriteAccess;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * One transaction of a {@link ClusterSimulation}: what it saw, in what order it wrote, and what its caller was told.
 */
final class Deed {
    /** What the caller may conclude. */
    enum Told {
        NOTHING,
        COMMITTED,
        NOT_COMMITTED
    }

    /** It is written as a key of its own, and is the id of a prepare, so the log shows where the deed is. */
    final String mark;

    /** Each step as it goes on a model: a read fails unless the model shows the same. */
    final List<Consumer<NavigableMap<Integer, String>>> steps = new ArrayList<>();

    Told told = Told.NOTHING;

    Deed(String mark) {
        this.mark = mark;
    }

    /**
     * Makes some random reads and writes. Under snapshot isolation only the reads of written or locked keys must still
     * hold.
     */
    void act(
            WriteAccess access,
            Table<Integer, String> rows,
            Table<String, String> marks,
            boolean serializable,
            SplittableRandom random) {
        steps.clear();
        for (int count = 1 + random.nextInt(3); count > 0; count--) {
            int key = random.nextInt(ClusterSimulation.KEYS);
            int end = key + 1 + random.nextInt(4);
            switch (random.nextInt(serializable ? 11 : 4)) {
                case 0 -> change(access, rows, key, access.get(rows, key), random);
                case 1 -> change(access, rows, key, access.getForUpdate(rows, key), random);
                case 2 -> saw(key, access.getForUpdate(rows, key));
                case 3 -> {
                    Map.Entry<Integer, String> taken = access.firstForUpdate(rows, Range.between(key, end));
                    if (taken != null) {
                        change(access, rows, taken.getKey(), taken.getValue(), random);
                    }
                }
                case 8, 9 -> saw(key, access.get(rows, key));
                case 4 -> {
                    List<Map.Entry<Integer, String>> seen =
                            access.scan(rows, Range.between(key, end)).stream().toList();
                    steps.add(model -> assertThat(model.subMap(key, end).entrySet())
                            .as("a scan of " + mark)
                            .containsExactlyElementsOf(seen));
                }
                case 5 -> {
                    long seen = access.count(rows, Range.between(key, end));
                    steps.add(model -> assertThat(model.subMap(key, end))
                            .as("a count of " + mark)
                            .hasSize((int) seen));
                }
                case 6 -> {
                    access.delete(rows, key);
                    steps.add(model -> model.remove(key));
                }
                case 7 -> {
                    access.deleteRange(rows, Range.between(key, end));
                    steps.add(model -> model.subMap(key, end).clear());
                }
                default -> put(access, rows, key, random);
            }
        }
        // Now and then it needs several entries.
        access.put(marks, mark, random.nextInt(400) == 0 ? "x".repeat(2_200_000) : "");
    }

    void change(WriteAccess access, Table<Integer, String> rows, int key, String seen, SplittableRandom random) {
        saw(key, seen);
        put(access, rows, key, random);
    }

    private void saw(int key, String seen) {
        steps.add(model -> assertThat(model.get(key)).as("a read of " + mark).isEqualTo(seen));
    }

    /** Short values recur, so that keys are changed back; long ones are compared by their digests. */
    void put(WriteAccess access, Table<Integer, String> rows, int key, SplittableRandom random) {
        String value = random.nextInt(3) == 0
                ? "v" + random.nextInt(2)
                : "-".repeat(random.nextInt(600)) + steps.size() + mark.hashCode();
        access.put(rows, key, value);
        steps.add(model -> model.put(key, value));
    }
}
