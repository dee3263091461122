package io.gangway.engine.commit;

import io.gangway.checkpoint.core.BackPressure;
import io.gangway.checkpoint.core.StalledException;
import io.gangway.engine.record.StoreRecord;
import io.gangway.io.Gate;
import io.gangway.wal.core.Log;
import java.io.IOException;

/**
 * Lets a commit in while the store is open, and the log's backlog and the checkpoint's budgets have room. Thread-safe.
 */
public final class Admission {
    /** A commit that was let in. The store does not close until this is closed. */
    final class Pass implements AutoCloseable {
        private int stripe;
        private long countedBytes;

        @Override
        public void close() {
            try {
                backPressure.leave(countedBytes);
            } finally {
                gate.leave(stripe);
            }
        }
    }

    private final Gate gate;
    private final Log log;
    private final BackPressure backPressure;
    private final boolean readOnly;

    public Admission(Gate gate, Log log, BackPressure backPressure, boolean readOnly) {
        this.gate = gate;
        this.log = log;
        this.backPressure = backPressure;
        this.readOnly = readOnly;
    }

    /** Throws {@link IllegalStateException} if the store is closed. */
    public void checkOpen() {
        gate.checkOpen();
    }

    /** Throws {@link IllegalStateException} if the store is closed, or read-only. */
    public void checkWritable(String action) {
        gate.checkOpen();
        if (readOnly) {
            throw new IllegalStateException("Cannot " + action + ": the store was opened read-only");
        }
    }

    Pass admit(StoreRecord record, boolean waitForRoom) throws IOException, StalledException {
        Pass pass = new Pass();
        pass.stripe = gate.enter();
        try {
            log.throttle();
            if (waitForRoom) {
                long bytes = (long) record.logged().length + record.unlogged().length;
                pass.countedBytes = backPressure.admit(bytes, record.isOutcome());
            }
            return pass;
        } catch (IOException | StalledException | RuntimeException | Error e) {
            gate.leave(pass.stripe);
            throw e;
        }
    }
}
