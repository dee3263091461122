package io.gangway.engine.admin;

import io.gangway.Durability;
import io.gangway.engine.Engine;
import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.MalformedException;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Layer;
import io.gangway.engine.record.HiddenChange;
import io.gangway.engine.record.HiddenKeys;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.record.TableEntry;
import io.gangway.engine.state.Catalog;
import io.gangway.engine.view.Scan;
import io.gangway.io.Text;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Fills a new store with what salvage finds, hidden entries too, through the ordinary commit path. One thread.
 *
 * <p>What it is given may have gaps, so the catalog is not sound before {@link #mendCatalog}, and nothing else may use
 * the store until then.
 */
final class Rebuilder {
    private static final int BATCH_BYTES = 1 << 20;

    private final Engine engine;
    private final Catalog catalog;
    private final ByteBuffer pending = Batch.allocate(BATCH_BYTES);
    private final Set<Integer> usedIds = new TreeSet<>();

    Rebuilder(Engine engine) {
        this.engine = engine;
        this.catalog = engine.state().catalog();
    }

    /**
     * Adds an entry of the old tree or of a run, whose value may be {@link Layer#DELETED}, or throws {@link
     * MalformedException} if no store may hold it.
     */
    void put(byte[] key, byte[] value, long deadline) {
        if (key.length < Keys.TABLE_BYTES || key.length > Keys.TABLE_BYTES + Keys.MAX_USER_KEY_BYTES) {
            throw new MalformedException("has a key of " + key.length + " bytes");
        }
        if (HiddenKeys.isHidden(Keys.table(key))) {
            HiddenKeys.decode(key, value == Layer.DELETED ? null : ByteBuffer.wrap(value));
        }
        long bytes = Batch.writeBytes(key, value, deadline);
        if (bytes > pending.remaining()) {
            flush();
        }
        ByteBuffer batch = bytes > BATCH_BYTES ? Batch.allocate(bytes) : pending;
        Batch.put(batch, key, value, deadline);
        if (batch != pending) {
            apply(StoreRecord.decode(batch.array()));
        }
    }

    /** Commits the entries so far. */
    void flush() {
        if (pending.position() > 0) {
            apply(StoreRecord.decode(Arrays.copyOf(pending.array(), pending.position())));
            pending.clear();
        }
    }

    /** Commits a record, which becomes durable with the next checkpoint. */
    void apply(StoreRecord record) {
        for (Batch write = new Batch(record.logged()); write.next(); ) {
            usedIds.add(write.table());
        }
        for (HiddenChange change : record.hiddenChanges()) {
            if (change instanceof HiddenChange.Prepared prepared) {
                prepared.transaction().forEachWrite(range -> usedIds.add(Keys.table(range.lower())));
            }
        }
        engine.committer().commit(record, Durability.DEFERRED);
    }

    /** Makes the catalog sound, and returns what had to be changed for that, a sentence each. */
    List<String> mendCatalog() {
        forgetCluster();
        List<String> changes = new ArrayList<>();
        Map<Integer, TableEntry> byNumber = removeSharedIds(changes);
        List<Integer> userIds =
                usedIds.stream().filter(TableEntry::isUsersTable).toList();
        // An id is not handed out again even if nothing is left of its table but a prepared write.
        int nextId = Math.max(
                catalog.nextId(),
                userIds.stream().mapToInt(TableEntry::numberOf).max().orElse(0) + 1);
        apply(StoreRecord.setNextTableId(nextId));
        Set<String> names = catalog.entries().stream().map(TableEntry::name).collect(Collectors.toSet());
        for (int id : userIds) {
            if (!byNumber.containsKey(TableEntry.numberOf(id)) && hasKeys(id)) {
                TableEntry table = TableEntry.madeUp(id, names);
                apply(StoreRecord.createTable(table, nextId));
                byNumber.put(table.number(), table);
                changes.add("A table lost its name and its codecs, and is now " + Text.quote(table.name()));
            }
        }
        catalog.checkIds();
        return changes;
    }

    /** What is salvaged from a cluster's member is a plain store. */
    private void forgetCluster() {
        try (Scan books = engine.state().views().scan(KeyRange.ofTable(HiddenKeys.CLUSTER), Direction.FORWARD)) {
            while (books.next()) {
                put(books.key(), Layer.DELETED, Deadline.NONE);
            }
        }
        flush();
    }

    /** Leaves one name for each id, a user's rather than a made-up one, and returns the entries by number. */
    private Map<Integer, TableEntry> removeSharedIds(List<String> changes) {
        Map<Integer, TableEntry> byNumber = new HashMap<>();
        for (TableEntry table : catalog.entries().stream()
                .sorted(Comparator.comparing(TableEntry::isMadeUp))
                .toList()) {
            TableEntry kept = byNumber.putIfAbsent(table.number(), table);
            if (kept != null) {
                apply(StoreRecord.dropName(table.name()));
                changes.add("Tables " + Text.quote(kept.name()) + " and " + Text.quote(table.name())
                        + " had the same id, and only the first is left, which may hold rows of both");
            }
        }
        return byNumber;
    }

    private boolean hasKeys(int table) {
        try (Scan scan = engine.state().views().scan(KeyRange.ofTable(table), Direction.FORWARD)) {
            return scan.next();
        }
    }
}
