package io.gangway;

import io.gangway.engine.Backend;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.record.TableEntry;
import io.gangway.engine.state.TableInfo;
import io.gangway.io.Text;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A table with its codecs: turns users' keys and values into stored ones, within the limits. Immutable. */
record TableHandle<K, V>(Backend backend, TableInfo opened, Codec<K> keys, Codec<V> values) implements Table<K, V> {
    static final String VALUE_OF = "the value of ";

    private static final int MAX_VALUE_BYTES = 64 << 20;
    private static final int MAX_SHOWN_KEY_BYTES = 128;

    /** Opens or creates a table, and checks that it is of the kind asked for. */
    static <K, V> TableHandle<K, V> open(
            Backend backend, String name, boolean unlogged, Codec<K> keys, Codec<V> values) {
        int keyCodec = FunctionCodec.idOf(Objects.requireNonNull(keys, "keys"));
        int valueCodec = FunctionCodec.idOf(Objects.requireNonNull(values, "values"));
        checkName("A table's name", name);
        TableInfo info = backend.table(name, unlogged, keyCodec, valueCodec);
        TableEntry entry = info.entry();
        if (entry.unlogged() != unlogged) {
            throw new IllegalArgumentException("Table " + Text.quote(name) + " is " + (unlogged ? "logged" : "unlogged")
                    + "; open it with " + (unlogged ? "table" : "unloggedTable"));
        }
        checkCodec(name, "keys", entry.keyCodec(), keyCodec);
        checkCodec(name, "values", entry.valueCodec(), valueCodec);
        info.showKeysAs(key -> show(Codecs.withId(entry.keyCodec()), key));
        return new TableHandle<>(backend, info, keys, values);
    }

    static String checkName(String what, String name) {
        checkSize(what, Encodings.utf8(Objects.requireNonNull(name, "name")), TableEntry.MAX_NAME_BYTES);
        return name;
    }

    private static void checkCodec(String name, String part, int stored, int asked) {
        if (stored != asked && stored != FunctionCodec.CUSTOM && asked != FunctionCodec.CUSTOM) {
            throw new IllegalArgumentException(
                    "Table " + Text.quote(name) + " was created with " + Codecs.withId(stored) + " " + part + ", not "
                            + Codecs.withId(asked) + "; open it with that codec");
        }
    }

    private static String show(Codec<?> builtIn, byte[] key) {
        try {
            Object decoded = key.length > MAX_SHOWN_KEY_BYTES ? key : builtIn.decode(key);
            return decoded instanceof byte[]
                    ? Text.bytes(key)
                    : decoded instanceof String ? Text.quote(decoded) : decoded.toString();
        } catch (IllegalArgumentException e) {
            // The bound of a range need not be a key.
            return Text.bytes(key);
        }
    }

    /** Returns a user's table as a handle, if it is one of this store's and still exists. */
    static <K, V> TableHandle<K, V> of(Table<K, V> table, Backend backend) {
        TableHandle<K, V> handle = (TableHandle<K, V>) Objects.requireNonNull(table, "table");
        if (handle.backend != backend) {
            backend.checkOpen();
            throw new IllegalArgumentException("Table " + Text.quote(table.name())
                    + " belongs to another store, or to an earlier opening; get it from this one");
        }
        handle.info().checkExists();
        return handle;
    }

    TableInfo info() {
        return opened.current();
    }

    @Override
    public String name() {
        return opened.name();
    }

    KeyRange allKeys() {
        return KeyRange.ofTable(opened.id());
    }

    byte[] storedKey(K key) {
        byte[] bytes = keys.encode(Objects.requireNonNull(key, "key"));
        return Keys.of(opened.id(), checkSize("A key", bytes, Keys.MAX_USER_KEY_BYTES));
    }

    /** Returns a value's bytes, which must be copied before the codec is used again. */
    byte[] storedValue(V value) {
        return checkSize("A value", values.encode(Objects.requireNonNull(value, "value")), MAX_VALUE_BYTES);
    }

    K keyOf(byte[] stored) {
        try {
            return keys.decode(Keys.userKey(stored));
        } catch (RuntimeException e) {
            throw undecodable(keys, "", stored, e);
        }
    }

    Map.Entry<K, V> entryOf(Map.Entry<byte[], byte[]> stored) {
        V value = Objects.requireNonNull(valueOrNull(stored.getKey(), stored.getValue()), "the codec returned null");
        return Map.entry(keyOf(stored.getKey()), value);
    }

    @Nullable
    V valueOrNull(byte[] key, byte @Nullable [] stored) {
        try {
            return stored == null ? null : values.decode(stored);
        } catch (RuntimeException e) {
            throw undecodable(values, VALUE_OF, key, e);
        }
    }

    /**
     * Returns a codec's failure with the table and the key added, and of the same type. A user's own exception cannot
     * be made again with another message, so it gets them as a suppressed exception.
     */
    RuntimeException undecodable(Codec<?> codec, String part, byte[] storedKey, RuntimeException failure) {
        String message = "Cannot decode " + part + opened.describe(storedKey);
        if (FunctionCodec.idOf(codec) != FunctionCodec.CUSTOM) {
            return new IllegalArgumentException(message + ": " + failure.getMessage(), failure);
        }
        failure.addSuppressed(new StoreException(message));
        return failure;
    }

    private static byte[] checkSize(String what, byte[] bytes, int limit) {
        if (Objects.requireNonNull(bytes, "the codec returned null").length > limit) {
            throw new IllegalArgumentException(what + " may have " + limit + " bytes, but this has " + bytes.length);
        }
        return bytes;
    }

    @Override
    public String toString() {
        return "table " + Text.quote(name());
    }
}
