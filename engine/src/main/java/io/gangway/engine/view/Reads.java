package io.gangway.engine.view;

import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import org.jspecify.annotations.Nullable;

/** Reading by stored key. Values are the caller's; keys must not be changed. */
public interface Reads {
    byte @Nullable [] get(byte[] key);

    /** Returns a key's {@link Deadline}, which is none if the key is absent. */
    long deadline(byte[] key);

    Scan scan(KeyRange range, Direction direction);

    default long count(KeyRange range) {
        long count = 0;
        try (Scan scan = scan(range, Direction.FORWARD)) {
            while (scan.next()) {
                count++;
            }
        }
        return count;
    }
}
