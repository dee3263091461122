package io.gangway.engine.commit;

import io.gangway.checkpoint.core.BackPressure;
import io.gangway.checkpoint.core.StalledException;
import io.gangway.engine.memory.Account;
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
        private long bytes;
        private boolean large;

        @Override
        public void close() {
            try {
                backPressure.leave(bytes, large);
                account.noteChange();
            } finally {
                gate.leave(stripe);
            }
        }
    }

    private final Gate gate;
    private final Log log;
    private final BackPressure backPressure;
    private final Account account;
    private final boolean readOnly;

    public Admission(Gate gate, Log log, BackPressure backPressure, Account account, boolean readOnly) {
        this.account = account;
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

    Pass admit(StoreRecord record) throws IOException, StalledException {
        Pass pass = new Pass();
        pass.stripe = gate.enter();
        try {
            log.throttle();
            pass.bytes = record.layer() == null
                    ? record.bufferBytes()
                    : Math.max(account.layerBytes(), record.bufferBytes());
            pass.large = backPressure.admit(pass.bytes, record.isOutcome());
            return pass;
        } catch (IOException | StalledException | RuntimeException | Error e) {
            gate.leave(pass.stripe);
            throw e;
        }
    }

    /**
     * Waits for a checkpoint after a large commit, if the heap could not take another like it. Only a commit may wait
     * for memory, so without this the next transaction would be refused.
     */
    void relieveHeap(StoreRecord committed) {
        if (committed.layer() != null && account.freeBytes() < 2 * committed.bufferBytes()) {
            awaitCheckpoint();
        }
    }

    /** Returns once the commits so far have left the heap, or the attempt to merge them has failed. */
    public void awaitCheckpoint() {
        backPressure.awaitCheckpoint();
    }
}
