package io.gangway.engine.replica;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.Moment;
import io.gangway.engine.common.Overlay;
import io.gangway.engine.common.Source;
import io.gangway.engine.view.Pin;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Objects;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a store as of a pin, with some newer writes laid over it. Entries that have expired count until they are
 * removed, so what it says is the same on every member, whatever their clocks and buffers. One thread.
 *
 * <p>A key's fingerprint is empty if the key is absent. Otherwise it is a u8 of flags, then the deadline if flag 1 says
 * that there is one, and then the value, or with flag 2 its SHA-256. A range's is the SHA-256 of each entry's key,
 * value and deadline, after their lengths.
 */
final class Stored {
    private static final int MAX_INLINE_BYTES = 32;
    private static final int HAS_DEADLINE = 1;
    private static final int IS_DIGEST = 2;

    private final Pin pin;
    private final PackedBatch newer;
    private long deadline;

    /** Notes the deadline of the entry that a read finds, and never lets it count as expired. */
    private final Moment noting = found -> {
        deadline = found;
        return false;
    };

    Stored(Pin pin, PackedBatch newer) {
        this.pin = pin;
        this.newer = newer;
    }

    byte @Nullable [] get(byte[] key) {
        deadline = Deadline.NONE;
        byte[] written = newer.get(key, noting);
        return Layer.valueOf(written != null ? written : pin.find(key, noting));
    }

    byte[] fingerprint(byte[] key) {
        byte[] value = get(key);
        if (value == null) {
            return Keys.EMPTY;
        }
        boolean digested = value.length > MAX_INLINE_BYTES;
        byte[] content = digested ? sha256().digest(value) : value;
        ByteBuffer print = Batch.allocate(1L + Deadline.bytesOf(deadline) + content.length);
        print.put((byte) ((deadline == Deadline.NONE ? 0 : HAS_DEADLINE) | (digested ? IS_DIGEST : 0)));
        if (deadline != Deadline.NONE) {
            print.putLong(deadline);
        }
        return print.put(content).array();
    }

    byte[] fingerprint(KeyRange range) {
        MessageDigest digest = sha256();
        ByteBuffer lengths = Batch.allocate(2 * Integer.BYTES + Deadline.BYTES);
        find(range, entry -> {
            byte[] key = Objects.requireNonNull(entry.key());
            byte[] value = entry.value();
            digest.update(lengths.clear()
                    .putInt(key.length)
                    .putInt(value.length)
                    .putLong(entry.deadline())
                    .flip());
            digest.update(key);
            digest.update(value);
            return false;
        });
        return digest.digest();
    }

    /** Returns a key of a footprint whose deadline meets a condition, or null. */
    byte @Nullable [] findByDeadline(Footprint footprint, LongPredicate condition) {
        for (byte[] key : footprint.keys()) {
            if (get(key) != null && condition.test(deadline)) {
                return key;
            }
        }
        for (KeyRange range : footprint.ranges()) {
            byte[] key = find(range, entry -> condition.test(entry.deadline()));
            if (key != null) {
                return key;
            }
        }
        return null;
    }

    /** Visits the entries of a range until one is wanted, and returns its key, or null. */
    private byte @Nullable [] find(KeyRange range, Predicate<Source> wanted) {
        try {
            Source entries = pin.storedSource(range);
            if (newer.firstIn(range) != null) {
                entries = new Overlay(newer.scan(range, Direction.FORWARD), entries, Direction.FORWARD);
            }
            for (entries.seek(range.lower()); !entries.atEnd(); entries.advance()) {
                if (!entries.deleted() && wanted.test(entries)) {
                    return entries.copyKey(Keys.EMPTY);
                }
            }
            return null;
        } finally {
            // If the pin has ended, its pages may have been reused under the reader.
            pin.check();
        }
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }
}
