package io.gangway.cli;

import io.gangway.Codec;
import io.gangway.Codecs;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.engine.common.Keys;
import io.gangway.engine.tools.EngineAccess;
import io.gangway.engine.tx.TableInfo;
import io.gangway.io.Text;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** What the catalog says of a table. */
record Schema(String name, Encoding keys, Encoding values, boolean unlogged) {
    static Schema of(TableInfo table) {
        return new Schema(
                table.name(), Encoding.withId(table.keyCodec()), Encoding.withId(table.valueCodec()), table.unlogged());
    }

    static Collection<TableInfo> catalog(Store store) {
        return EngineAccess.of(store).transactions().catalog().tables();
    }

    static List<Schema> allIn(Store store) {
        return catalog(store).stream()
                .map(Schema::of)
                .sorted(Comparator.comparing(Schema::name))
                .toList();
    }

    static Schema named(Store store, String name) {
        return allIn(store).stream()
                .filter(table -> table.name.equals(name))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException(
                        "There is no table " + Text.quote(name) + "; gangway info lists the tables"));
    }

    /** Describes a stored key's table, even a hidden or an unknown one. */
    static Schema withId(int id, Map<Integer, TableInfo> tables) {
        TableInfo table = tables.get(id);
        String standIn = switch (id) {
            case Keys.CATALOG -> "(catalog)";
            case Keys.PREPARED -> "(prepared)";
            case Keys.MARKS -> "(forced outcomes)";
            default -> "(table " + (id & ~Keys.UNLOGGED) + ")";
        };
        return table == null ? new Schema(standIn, Encoding.BYTES, Encoding.BYTES, id < 0) : of(table);
    }

    /** Creates the table with its codecs, or checks that it has them. */
    void create(Store store) {
        open(store, keys.codec(), values.codec());
    }

    Table<byte[], byte[]> raw(Store store) {
        return open(store, Codecs.BYTES, Codecs.BYTES);
    }

    private <K, V> Table<K, V> open(Store store, Codec<K> keyCodec, Codec<V> valueCodec) {
        return unlogged ? store.unloggedTable(name, keyCodec, valueCodec) : store.table(name, keyCodec, valueCodec);
    }

    Fields declaration() {
        return new Fields()
                .with("table", name)
                .with("keys", keys.name())
                .with("values", values.name())
                .with("unlogged", unlogged);
    }

    Fields entry(byte[] key, byte[] value) {
        return new Fields().with("table", name).with("key", keys.toJson(key)).with("value", values.toJson(value));
    }
}
