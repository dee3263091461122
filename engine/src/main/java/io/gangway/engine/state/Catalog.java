package io.gangway.engine.state;

import io.gangway.engine.batch.MalformedException;
import io.gangway.engine.common.Keys;
import io.gangway.engine.record.TableEntry;
import io.gangway.io.Text;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The tables, as the hidden catalog table has them. Any thread may look; {@link StoreState} makes the changes.
 *
 * <p>Invariants, which {@link #checkIds} and {@link #checkUnused} enforce:
 *
 * <ol>
 * <li>No two tables have the same number, or they would share their rows.
 * <li>Every number is below the next one, so none is handed out twice.
 * </ol>
 *
 * <p>They need not hold in the middle of a recovery, which may replay older records over a tree with newer entries.
 */
public final class Catalog {
    private final Marks marks;
    private final Roster<String, TableInfo> tables;
    private final Map<Integer, TableInfo> byNumber = new ConcurrentHashMap<>();
    private volatile int storedNextId = Keys.FIRST_USER_TABLE;
    private volatile int highestNumber;
    private volatile long changedLsn;

    Catalog(Marks marks) {
        this.marks = marks;
        this.tables = new Roster<>(marks);
    }

    void setNextId(int id) {
        storedNextId = id;
    }

    /** Adds a table, in place of any of the same name. */
    void create(TableEntry entry, long lsn) {
        drop(entry.name(), lsn);
        TableInfo table = new TableInfo(entry, lsn);
        highestNumber = Math.max(highestNumber, entry.number());
        byNumber.put(entry.number(), table);
        tables.add(entry.name(), table);
    }

    void drop(String name, long lsn) {
        changedLsn = lsn;
        TableInfo table = tables.remove(name, lsn);
        if (table != null) {
            byNumber.remove(table.entry().number(), table);
        }
    }

    void forgetDurablyRemoved() {
        tables.forgetDurablyRemoved();
    }

    /** Returns a table as of the applied LSN, or null. */
    public @Nullable TableInfo find(String name) {
        return tables.get(name);
    }

    /** Says whether a table of an id exists as of the applied LSN. */
    public boolean has(int id) {
        return byNumber.containsKey(TableEntry.numberOf(id));
    }

    /** Leads the handles of this catalog's tables on to those of a later copy of the store. */
    public void continueIn(Catalog later) {
        tables.applied()
                .forEach(table ->
                        table.continueAs(later.byNumber.get(table.entry().number())));
    }

    /** Says whether a table's creation is durable, and its drop is not. */
    public boolean isDurable(TableInfo table) {
        return table.existsAt(marks.durable());
    }

    /** Returns the tables whose creation is durable, and whose drop is not. */
    public List<TableInfo> durableTables() {
        return tables.durable();
    }

    /** Returns the LSN of the last record that created or dropped a table. */
    public long changedLsn() {
        return changedLsn;
    }

    /** Returns the number of the next table. A store that release 0.1.0 salvaged may have stored too low a one. */
    public int nextId() {
        return Math.max(storedNextId, highestNumber + 1);
    }

    /** Says whether no table has had the number of an entry. */
    public boolean isUnused(TableEntry entry) {
        return entry.number() >= storedNextId && !byNumber.containsKey(entry.number());
    }

    /** Throws unless a table that is about to be logged has a number that no table has had. */
    public void checkUnused(TableEntry entry) {
        if (!isUnused(entry)) {
            throw new IllegalStateException("Table id " + entry.number() + " was handed out before");
        }
    }

    /**
     * Throws {@link MalformedException} unless the invariants hold. Tables with made-up names are not checked: the
     * salvage of release 0.1.0 gave them ids that break both, and such a store must still open.
     */
    public void checkIds() {
        List<TableEntry> named =
                entries().stream().filter(entry -> !entry.isMadeUp()).toList();
        checkDistinct(named);
        for (TableEntry entry : named) {
            if (entry.number() >= storedNextId) {
                throw new MalformedException(
                        "gives table " + Text.quote(entry.name()) + " an id that is not below the next one");
            }
        }
    }

    /** Throws {@link MalformedException} if any two tables share their rows. */
    public void checkDistinct() {
        // Without the commit lock, a table may be dropped meanwhile, but its number is never used again.
        checkDistinct(entries());
    }

    private static void checkDistinct(List<TableEntry> entries) {
        Map<Integer, TableEntry> seen = new HashMap<>();
        for (TableEntry entry : entries) {
            TableEntry other = seen.put(entry.number(), entry);
            if (other != null) {
                throw new MalformedException("gives tables " + Text.quote(other.name()) + " and "
                        + Text.quote(entry.name()) + " the same id");
            }
        }
    }

    /** Returns the entries as of the applied LSN, in the order of their names. */
    public List<TableEntry> entries() {
        return tables.applied().stream()
                .map(TableInfo::entry)
                .sorted(Comparator.comparing(TableEntry::name))
                .toList();
    }

    /** Names a stored key for a message. */
    public String describe(byte[] key) {
        TableInfo table = byNumber.get(TableEntry.numberOf(Keys.table(key)));
        return table == null ? "key " + Text.bytes(Keys.userKey(key)) + " of a dropped table" : table.describe(key);
    }
}
