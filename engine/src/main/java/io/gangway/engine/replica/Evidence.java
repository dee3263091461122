package io.gangway.engine.replica;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.view.Pin;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/**
 * The keys and ranges that a transaction read, each with a fingerprint of what was stored there. An instance reads such
 * items in turn. Members compare values and not histories, because write buffers differ between members, and vanish at
 * a restart.
 *
 * <pre>
 * each item: u16 length and a key; u16 length and a range's upper bound, or 0; u8 length and a {@link Stored}
 * fingerprint
 * </pre>
 */
final class Evidence {
    private static final int LENGTHS = 2 * Short.BYTES + 1;

    private final ByteBuffer items;
    private byte[] key = Keys.EMPTY;
    private byte[] upper = Keys.EMPTY;
    private byte[] fingerprint = Keys.EMPTY;

    Evidence(ByteBuffer encoded) {
        items = encoded.slice().order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Encodes what a pin shows of a footprint. It stops soon after the result has passed a limit. */
    static byte[] of(Pin pin, Footprint seen, long maxBytes) {
        Stored stored = new Stored(pin, new PackedBatch());
        ByteArrayOutputStream items = new ByteArrayOutputStream();
        for (Iterator<byte[]> keys = seen.keys().iterator(); keys.hasNext() && items.size() <= maxBytes; ) {
            byte[] key = keys.next();
            items.writeBytes(item(key, Keys.EMPTY, stored.fingerprint(key)));
        }
        for (Iterator<KeyRange> ranges = seen.ranges().iterator(); ranges.hasNext() && items.size() <= maxBytes; ) {
            KeyRange range = ranges.next();
            items.writeBytes(item(range.lower(), range.upper(), stored.fingerprint(range)));
        }
        return items.toByteArray();
    }

    private static byte[] item(byte[] key, byte[] upper, byte[] fingerprint) {
        return Batch.allocate((long) LENGTHS + key.length + upper.length + fingerprint.length)
                .putChar((char) key.length)
                .put(key)
                .putChar((char) upper.length)
                .put(upper)
                .put((byte) fingerprint.length)
                .put(fingerprint)
                .array();
    }

    /** Reads every item, and so throws if any is malformed. */
    static void check(ByteBuffer encoded) {
        for (Evidence item = new Evidence(encoded); item.next(); ) {
            Entry.require(item.key.length >= Keys.TABLE_BYTES, "has evidence of a key without a table");
        }
    }

    /** Returns the key, or the range's lower bound, of the item at a place. */
    static byte[] keyAt(ByteBuffer encoded, int place) {
        Evidence evidence = new Evidence(encoded);
        for (int i = 0; i <= place; i++) {
            evidence.next();
        }
        return evidence.key;
    }

    boolean next() {
        if (!items.hasRemaining()) {
            return false;
        }
        key = Entry.copy(items, items.getChar());
        upper = Entry.copy(items, items.getChar());
        fingerprint = Entry.copy(items, Byte.toUnsignedInt(items.get()));
        return true;
    }

    int table() {
        return Keys.table(key);
    }

    Footprint footprint() {
        return upper.length == 0 ? Footprint.ofKeys(List.of(key)) : Footprint.ofRange(new KeyRange(key, upper));
    }

    /** Reads the item again, and says whether it is the same. */
    boolean holdsIn(Stored now) {
        return Arrays.equals(
                fingerprint, upper.length == 0 ? now.fingerprint(key) : now.fingerprint(new KeyRange(key, upper)));
    }
}
