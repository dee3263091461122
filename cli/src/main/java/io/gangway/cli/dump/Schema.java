package io.gangway.cli.dump;

import io.gangway.Codec;
import io.gangway.Codecs;
import io.gangway.Store;
import io.gangway.StoreMXBean;
import io.gangway.Table;
import io.gangway.cli.text.Encoding;
import io.gangway.cli.text.Fields;
import io.gangway.engine.admin.Admin;
import io.gangway.engine.admin.TableSummary;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the catalog says of a table. */
public record Schema(String name, Encoding keys, Encoding values, boolean unlogged) {
    public static Schema of(TableSummary table) {
        return new Schema(
                table.name(), Encoding.withId(table.keyCodec()), Encoding.withId(table.valueCodec()), table.unlogged());
    }

    public static Schema of(StoreMXBean.TableInfo table) {
        return new Schema(
                table.getName(),
                Encoding.withId(table.getKeyCodec()),
                Encoding.withId(table.getValueCodec()),
                table.isUnlogged());
    }

    public static List<Schema> allIn(Store store) {
        return Admin.of(store).tables().stream().map(Schema::of).toList();
    }

    public static Schema named(Store store, String name) {
        TableSummary table = Admin.of(store).table(name);
        return of(found(table, name));
    }

    public static Schema named(StoreMXBean store, String name) {
        return of(found(store.table(name), name));
    }

    private static <T> T found(@Nullable T table, String name) {
        if (table == null) {
            throw new IllegalArgumentException(
                    "There is no table " + Admin.quote(name) + "; gangway info lists the tables");
        }
        return table;
    }

    /** Creates the table with its codecs, or checks that it has them. */
    public void create(Store store) {
        open(store, keys.codec(), values.codec());
    }

    public Table<byte[], byte[]> raw(Store store) {
        return open(store, Codecs.BYTES, Codecs.BYTES);
    }

    private <K, V> Table<K, V> open(Store store, Codec<K> keyCodec, Codec<V> valueCodec) {
        return unlogged ? store.unloggedTable(name, keyCodec, valueCodec) : store.table(name, keyCodec, valueCodec);
    }

    public Fields declaration() {
        return new Fields()
                .with("table", name)
                .with("keys", keys.name())
                .with("values", values.name())
                .with("unlogged", unlogged);
    }

    public Fields entry(byte[] key, byte[] value) {
        return new Fields().with("table", name).with("key", keys.toJson(key)).with("value", values.toJson(value));
    }
}
