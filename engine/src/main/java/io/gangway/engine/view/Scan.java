package io.gangway.engine.view;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Source;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over stored keys. One thread at a time, but its {@link Pin} may end from any, and then takes the source
 * away, so that an idle cursor holds no memory.
 */
public final class Scan implements AutoCloseable {
    /** Where a scan's entries come from. */
    public interface Origin {
        /** Returns a source without deletes, not yet positioned. */
        Source open();

        /** Returns a number that changes when the source must be opened anew. */
        default long version() {
            return 0;
        }

        /** Notes that the scan has come to a key, or to the end if that is null. */
        default void reached(byte @Nullable [] key) {}
    }

    private final Pin pin;
    private final boolean ownsPin;
    private final Origin origin;
    private final byte[] start;
    private final Direction direction;
    private volatile @Nullable Source source;
    private long version;
    private byte @Nullable [] key;
    private byte @Nullable [] heldValue;
    private boolean positioned;
    private boolean finished;
    private boolean closed;

    public Scan(Pin pin, boolean ownsPin, KeyRange range, Direction direction, Origin origin) {
        this.pin = pin;
        this.ownsPin = ownsPin;
        this.origin = origin;
        this.start = direction.start(range);
        this.direction = direction;
        pin.attach(this);
    }

    public boolean next() {
        checkUsable();
        if (finished) {
            return false;
        }
        byte[] next = pin.read(this, Scan::step);
        key = next;
        heldValue = null;
        origin.reached(next);
        if (next == null) {
            finished = true;
            release();
        }
        return next != null;
    }

    private byte @Nullable [] step() {
        Source current = source;
        boolean resumable = positioned && version == origin.version();
        // If a read throws, the source is in no known place, and the next call seeks again.
        positioned = false;
        if (current != null && resumable) {
            current.advance();
        } else {
            version = origin.version();
            current = origin.open();
            current.seek(key == null ? start : direction.after(key));
            source = current;
        }
        positioned = true;
        return current.key();
    }

    /** Returns the entry's key, which the caller must not change. */
    public byte[] key() {
        checkUsable();
        if (key == null || !positioned) {
            throw new IllegalStateException("The cursor is not on an entry; call next, and check that it is true");
        }
        return key;
    }

    public byte[] value() {
        key();
        return heldValue != null ? heldValue.clone() : Objects.requireNonNull(pin.read(this, Scan::readValue));
    }

    private byte[] readValue() {
        return Objects.requireNonNull(source, "the pin has ended").value();
    }

    /** Reads the entry's value now, before the pin moves off the pages that hold it. */
    void holdValue() {
        if (key != null && positioned && heldValue == null) {
            heldValue = value();
        }
    }

    void dropSource() {
        source = null;
    }

    /** Throws if the cursor, or what it reads from, has ended. */
    public void checkUsable() {
        if (closed) {
            throw new IllegalStateException("The cursor is closed");
        }
        if (finished && ownsPin) {
            pin.checkStoreOpen();
        } else {
            pin.check();
        }
    }

    private void release() {
        source = null;
        if (ownsPin) {
            pin.close();
        } else {
            pin.detach(this);
        }
    }

    @Override
    public void close() {
        closed = true;
        release();
    }
}
