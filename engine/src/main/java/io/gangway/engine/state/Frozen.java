package io.gangway.engine.state;

import io.gangway.engine.buffer.WriteBuffer;

/** A write buffer that no longer changes, and the LSN through which the tree is complete once it is merged. */
public record Frozen(WriteBuffer buffer, long lastLsn) {}
