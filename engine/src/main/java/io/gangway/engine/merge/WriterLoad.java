package io.gangway.engine.merge;

import io.gangway.checkpoint.core.Load;
import io.gangway.engine.state.StoreState;
import io.gangway.wal.core.Log;

/** Reads off the write buffer and the log what the checkpointer paces itself by. */
public record WriterLoad(StoreState state, Log log) implements Load {
    @Override
    public long bufferedBytes() {
        return state.fillingBytes();
    }

    @Override
    public long loggedBytes() {
        return log.loggedBytes();
    }

    @Override
    public long affordableLogBytes() {
        return log.affordableBytes();
    }

    @Override
    public long usualFlushNanos() {
        return log.flushes().usualNanos();
    }

    @Override
    public long takeLongestFlushNanos() {
        return log.flushes().takeLongestNanos();
    }

    @Override
    public long largeBytes() {
        return state.largeBytes();
    }

    @Override
    public long bufferLimit() {
        return state.account().bufferLimit();
    }

    @Override
    public boolean isShortOfMemory() {
        return state.account().isShort();
    }
}
