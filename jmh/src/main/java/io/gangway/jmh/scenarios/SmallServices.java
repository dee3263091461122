package io.gangway.jmh.scenarios;

import io.gangway.Codecs;
import io.gangway.Range;
import io.gangway.Sequence;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.measure.Scenario;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Times estimates, sequences and temporary stores, each for three seconds after as many of warm-up. */
public final class SmallServices extends Scenario {
    private static final String MICROS = "µs each";
    private static final String SEQUENCE = "sequence";
    private static final String TEMPORARY = "temporary store";
    private static final Map<String, Long> ESTIMATES =
            Map.of("estimate of 1 million", 1_000_000L, "estimate of 10 million", 10_000_000L);
    private static final int SECONDS = 3;
    private static final int NUMBERS = 1000;
    private static final int TABLES = 8;

    @Override
    protected List<Row> rows() {
        return Stream.concat(ESTIMATES.keySet().stream().sorted(), Stream.of(SEQUENCE, TEMPORARY))
                .map(group -> new Row(group, "gangway"))
                .toList();
    }

    @Override
    protected List<String> compared() {
        return List.of(MICROS);
    }

    @Override
    protected @Nullable Path template(Row row) throws Exception {
        Long keys = ESTIMATES.get(row.group());
        return keys == null ? null : workspace().template(Engine.GANGWAY, new Dataset(keys));
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) {
        try (Store store = Store.open(directory)) {
            Table<byte[], byte[]> table = store.table("data");
            Sequence sequence = store.sequence("ids");
            switch (row.group()) {
                case SEQUENCE ->
                    figures.put(
                            MICROS,
                            microsEach(() -> IntStream.range(0, NUMBERS).forEach(i -> sequence.next())) / NUMBERS);
                case TEMPORARY -> figures.put(MICROS, microsEach(SmallServices::useTemporaryStore));
                default -> {
                    figures.put(MICROS, microsEach(() -> store.estimate(table, Range.all())));
                    figures.put(
                            "estimate / count",
                            store.estimate(table, Range.all()).keys() / (double) store.count(table, Range.all()));
                }
            }
        }
    }

    private static void useTemporaryStore() {
        try (Store store = Store.openTemporary()) {
            for (int i = 0; i < TABLES; i++) {
                store.put(store.table("table " + i, Codecs.INT, Codecs.INT), i, i);
            }
        }
    }

    private static double microsEach(Runnable work) {
        repeat(work);
        return repeat(work);
    }

    private static double repeat(Runnable work) {
        long start = System.nanoTime();
        long count = 0;
        for (; secondsSince(start) < SECONDS; count++) {
            work.run();
        }
        return secondsSince(start) * 1e6 / count;
    }
}
