package io.gangway.engine.state;

import io.gangway.engine.common.Keys;
import io.gangway.engine.record.TableEntry;
import io.gangway.io.Text;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One table, from its creation to its drop. A table of the same name that is created later is another. Thread-safe. */
public final class TableInfo extends Roster.Member {
    private final TableEntry entry;
    private final int id;
    private volatile Function<byte[], String> keyText = Text::bytes;

    /** The same table in a later copy of the store, or this object if that copy lacks it. */
    private volatile @Nullable TableInfo successor;

    TableInfo(TableEntry entry, long createdLsn) {
        super(createdLsn);
        this.entry = entry;
        this.id = entry.id();
    }

    public TableEntry entry() {
        return entry;
    }

    public String name() {
        return entry.name();
    }

    public int id() {
        return id;
    }

    /** Sets how a user's key is shown in messages. It runs under the commit lock, so it is never a user's codec. */
    public void showKeysAs(Function<byte[], String> text) {
        keyText = text;
    }

    /** Names a stored key for a message. */
    public String describe(byte[] key) {
        return "key " + keyText.apply(Keys.userKey(key)) + " of table " + Text.quote(name());
    }

    void continueAs(@Nullable TableInfo later) {
        if (later != null) {
            later.keyText = keyText;
        }
        successor = later == null ? this : later;
    }

    /** Returns this table as the newest copy of the store has it. */
    public TableInfo current() {
        TableInfo later = successor;
        return later == null || later == this ? this : later.current();
    }

    public void checkExists() {
        if (isRemoved() || successor == this) {
            throw new IllegalStateException(
                    "Table " + Text.quote(name()) + " was dropped; get a new handle from the store");
        }
    }
}
