package io.gangway.engine.view;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/** A user's snapshot. Thread-safe. Its pin ends when it is closed, or once it and its cursors are unreachable. */
public final class SnapshotReads implements Reads, AutoCloseable {
    private final Pin pin;

    private SnapshotReads(Pin pin) {
        this.pin = pin;
    }

    public static SnapshotReads of(Views views) {
        Pin pin = views.pin(Pin.Use.SNAPSHOT);
        SnapshotReads snapshot = new SnapshotReads(pin);
        pin.watch(snapshot, () -> {
            pin.close();
            return true;
        });
        return snapshot;
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        try {
            return pin.get(key);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    @Override
    public long deadline(byte[] key) {
        try {
            return pin.deadline(key);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    @Override
    public Scan scan(KeyRange range, Direction direction) {
        // The origin refers to this snapshot, so each cursor keeps it reachable.
        return new Scan(pin, false, range, direction, () -> this.pin.source(range, direction));
    }

    @Override
    public void close() {
        try {
            pin.close();
        } finally {
            Reference.reachabilityFence(this);
        }
    }
}
