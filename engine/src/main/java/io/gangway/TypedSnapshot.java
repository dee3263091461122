package io.gangway;

import io.gangway.engine.Backend;
import io.gangway.engine.view.SnapshotReads;

/** A {@link Snapshot} over reads by stored key. */
final class TypedSnapshot extends TypedReads implements Snapshot {
    private final SnapshotReads reads;

    TypedSnapshot(Backend backend, SnapshotReads reads) {
        super(backend, reads);
        this.reads = reads;
    }

    @Override
    public void close() {
        reads.close();
    }
}
