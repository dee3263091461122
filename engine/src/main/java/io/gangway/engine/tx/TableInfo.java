package io.gangway.engine.tx;

import io.gangway.engine.common.Batch;
import io.gangway.engine.common.Keys;
import io.gangway.io.Text;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A table's entry in the catalog. Thread-safe.
 *
 * <pre>
 * key    the catalog's id, u8 1, the name in UTF-8
 * value  u32 table id, u8 key codec, u8 value codec; a codec is 0 unless it is built in
 * </pre>
 */
public final class TableInfo {
    private static final byte KIND = 1;

    private final String name;
    private final int id;
    private final int keyCodec;
    private final int valueCodec;

    /** Set under the commit lock, when the drop is applied. */
    volatile boolean dropped;

    private volatile Function<byte[], String> keyText = Text::bytes;

    TableInfo(String name, int id, int keyCodec, int valueCodec) {
        this.name = name;
        this.id = id;
        this.keyCodec = keyCodec;
        this.valueCodec = valueCodec;
    }

    /** Returns the table of a catalog entry, or null if the entry is of another kind. */
    public static @Nullable TableInfo read(byte[] key, byte[] value) {
        int start = Keys.TABLE_BYTES + 1;
        if (key[start - 1] != KIND) {
            return null;
        }
        ByteBuffer bytes = ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN);
        String name = new String(key, start, key.length - start, StandardCharsets.UTF_8);
        return new TableInfo(name, bytes.getInt(), bytes.get(), bytes.get());
    }

    byte[] key() {
        return Keys.of(Keys.CATALOG, KIND, name.getBytes(StandardCharsets.UTF_8));
    }

    byte[] value() {
        return Batch.allocate(6)
                .putInt(id)
                .put((byte) keyCodec)
                .put((byte) valueCodec)
                .array();
    }

    public String name() {
        return name;
    }

    public int id() {
        return id;
    }

    public boolean unlogged() {
        return (id & Keys.UNLOGGED) != 0;
    }

    public int keyCodec() {
        return keyCodec;
    }

    public int valueCodec() {
        return valueCodec;
    }

    /** Sets how a user's key is shown in messages. It runs under the commit lock, so it is never a user's codec. */
    public void showKeysAs(Function<byte[], String> text) {
        keyText = text;
    }

    String describe(byte[] key) {
        return "key " + keyText.apply(Keys.userKey(key)) + " of table " + Text.quote(name);
    }

    public void checkExists() {
        if (dropped) {
            throw new IllegalStateException(
                    "Table " + Text.quote(name) + " was dropped; get a new handle from the store");
        }
    }
}
