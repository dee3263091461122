package io.gangway.cli.dump;

import io.gangway.Durability;
import io.gangway.Isolation;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.cli.text.Encoding;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Json;
import io.gangway.engine.admin.Admin;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Fills tables in many small commits, and takes them all back at close unless {@link #finish} has returned. That is
 * possible because each table was absent or empty. Thread-safe, so that a shutdown hook may close it.
 */
public final class Loader implements AutoCloseable {
    private static final long BATCH_BYTES = 1 << 20;
    private static final int ENTRY_OVERHEAD_BYTES = 64;

    private static final class Target {
        final Schema schema;
        final Table<byte[], byte[]> table;
        final boolean created;
        byte @Nullable [] greatestKey;

        Target(Schema schema, Table<byte[], byte[]> table, boolean created) {
            this.schema = schema;
            this.table = table;
            this.created = created;
        }
    }

    private final Store store;
    private final LongConsumer progress;
    private final Map<String, Target> targets = new LinkedHashMap<>();
    private final Map<String, Long> sequences = new LinkedHashMap<>();
    private Transaction batch;
    private long batchBytes;
    private long entries;
    private boolean settled;

    public Loader(Store store, LongConsumer progress) {
        this.store = store;
        this.progress = progress;
        batch = store.begin(Isolation.SNAPSHOT);
    }

    synchronized void declare(Schema schema) {
        Target known = targets.get(schema.name());
        if (known != null) {
            if (!known.schema.equals(schema)) {
                throw refusal(schema.name(), "was declared differently before");
            }
            return;
        }
        commitBatch();
        boolean existed = Admin.of(store).table(schema.name()) != null;
        schema.create(store);
        Table<byte[], byte[]> table = schema.raw(store);
        if (store.first(table, Range.all()) != null) {
            throw refusal(schema.name(), "is not empty; load into a new store, or into empty tables");
        }
        if (existed && Admin.of(store).info().prepared() > 0) {
            throw refusal(schema.name(), "may have writes in doubt; resolve the prepared transactions first");
        }
        targets.put(schema.name(), new Target(schema, table, !existed));
    }

    /** Adds an entry whose key and value are as {@link Json} read them. */
    public synchronized void put(String name, Object jsonKey, Object jsonValue, @Nullable Instant deadline) {
        if (!targets.containsKey(name)) {
            if (Admin.of(store).table(name) == null) {
                Schema example = new Schema(name, Encoding.STRING, Encoding.LONG, false);
                throw refusal(name, "needs an earlier line such as " + Json.text(example.declaration()));
            }
            declare(Schema.named(store, name));
        }
        Target target = Objects.requireNonNull(targets.get(name));
        byte[] key = target.schema.keys().fromJson(jsonKey);
        byte[] value = target.schema.values().fromJson(jsonValue);
        // A key above all earlier ones cannot be a repeat, so a sorted dump needs no lookups.
        if (target.greatestKey == null || Arrays.compareUnsigned(key, target.greatestKey) > 0) {
            target.greatestKey = key;
        } else if (batch.get(target.table, key) != null) {
            throw refusal(name, "has the key " + Json.text(jsonKey) + " on an earlier line too");
        }
        if (deadline == null) {
            batch.put(target.table, key, value);
        } else {
            batch.put(target.table, key, value, deadline);
        }
        entries++;
        progress.accept((long) key.length + value.length);
        batchBytes += (long) ENTRY_OVERHEAD_BYTES + key.length + value.length;
        if (batchBytes >= BATCH_BYTES) {
            commitBatch();
        }
    }

    /** Notes a sequence. It is set only at the end, since that cannot be taken back. */
    synchronized void sequence(String name, long next) {
        if (next < 1) {
            throw new IllegalArgumentException("a sequence's next number must be at least 1, but is " + next);
        }
        // This refuses a bad name, and writes nothing.
        store.sequence(name);
        sequences.merge(name, next, Math::max);
    }

    private void commitBatch() {
        batch.commit(Durability.DEFERRED);
        batch = store.begin(Isolation.SNAPSHOT);
        batchBytes = 0;
    }

    /** Makes the load durable, and returns its report. */
    public synchronized Fields finish() {
        batch.commit();
        sequences.forEach(Admin.of(store)::skipSequenceTo);
        store.sync();
        settled = true;
        return new Fields().with("tables", targets.size()).with("entries", entries);
    }

    private static IllegalArgumentException refusal(String table, String problem) {
        return new IllegalArgumentException("table " + Admin.quote(table) + " " + problem);
    }

    @Override
    public synchronized void close() {
        batch.close();
        if (settled) {
            return;
        }
        settled = true;
        for (Target target : targets.values()) {
            if (target.created) {
                store.dropTable(target.schema.name());
            } else {
                store.update(tx -> tx.deleteRange(target.table, Range.all()));
            }
        }
    }
}
