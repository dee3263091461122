package io.gangway.engine.view;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import org.jspecify.annotations.Nullable;

/** Reading by stored key. Values are the caller's; keys must not be changed. */
public interface Reads {
    byte @Nullable [] get(byte[] key);

    Scan scan(KeyRange range, Direction direction);
}
