package io.gangway.engine.view;

import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Source;
import java.lang.ref.Reference;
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

        /** Notes that the scan has come to a key, or to the end if that is null. The next key may overwrite it. */
        default void reached(byte @Nullable [] key) {}

        /** Is called before each step and each read of an entry, which it may refuse. */
        default void enter() {}

        /** Is called after each that it let in. */
        default void leave() {}
    }

    private final Pin pin;
    private final boolean ownsPin;
    private final Origin origin;
    private final KeyRange range;
    private final ScanList.Link link;
    private final Direction direction;
    private volatile @Nullable Source source;
    private long version;

    /** The entry's key, in an array that the next entry may overwrite. */
    private byte @Nullable [] key;

    private byte @Nullable [] heldValue;
    private boolean positioned;
    private boolean finished;
    private boolean closed;

    public Scan(Pin pin, boolean ownsPin, KeyRange range, Direction direction, Origin origin) {
        this.pin = pin;
        this.ownsPin = ownsPin;
        this.origin = origin;
        this.range = range;
        this.direction = direction;
        this.link = pin.attach(this, ownsPin);
    }

    public boolean next() {
        checkUsable();
        if (finished) {
            return false;
        }
        origin.enter();
        try {
            return move();
        } finally {
            origin.leave();
            Reference.reachabilityFence(this);
        }
    }

    private boolean move() {
        byte[] next;
        try {
            next = step();
        } finally {
            pin.check();
        }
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
            current = reopen();
        }
        byte[] next = current.copyKey(key == null ? Keys.EMPTY : key);
        positioned = true;
        return next;
    }

    private Source reopen() {
        version = origin.version();
        Source opened = origin.open();
        opened.seek(key == null ? direction.start(range) : direction.after(key.clone()));
        source = opened;
        return opened;
    }

    public byte[] key() {
        checkUsable();
        return currentKey().clone();
    }

    /** Returns the entry's key without its table's id. */
    public byte[] userKey() {
        checkUsable();
        origin.enter();
        try {
            return Keys.userKey(currentKey());
        } finally {
            origin.leave();
        }
    }

    private byte[] currentKey() {
        if (key == null || !positioned) {
            throw new IllegalStateException("The cursor is not on an entry; call next, and check that it is true");
        }
        return key;
    }

    public byte[] value() {
        checkUsable();
        origin.enter();
        try {
            return readValue();
        } finally {
            origin.leave();
            Reference.reachabilityFence(this);
        }
    }

    private byte[] readValue() {
        currentKey();
        if (heldValue != null) {
            return heldValue.clone();
        }
        try {
            return Objects.requireNonNull(source, "the pin has ended").value();
        } finally {
            pin.check();
        }
    }

    /** Returns the {@link Deadline} of the entry's key. */
    public long deadline() {
        checkUsable();
        currentKey();
        Source current = source;
        pin.check();
        return Objects.requireNonNull(current).deadline();
    }

    /** Reads the entry's value now, before the pin moves off the pages that hold it. */
    void holdValue() {
        if (key != null && positioned && heldValue == null) {
            heldValue = readValue();
        }
    }

    KeyRange range() {
        return range;
    }

    void dropSource() {
        source = null;
    }

    /** Throws if the cursor, or what it reads from, has ended. */
    public void checkUsable() {
        try {
            if (closed) {
                throw new IllegalStateException("The cursor is closed");
            }
            if (finished && ownsPin) {
                pin.checkStoreOpen();
            } else {
                pin.check();
            }
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private void release() {
        source = null;
        try {
            if (ownsPin) {
                pin.close();
            } else {
                pin.detach(link);
            }
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    @Override
    public void close() {
        closed = true;
        release();
    }
}
