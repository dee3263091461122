package io.gangway.engine.lock;

import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.Intervals;
import io.gangway.engine.common.KeyRange;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one prepared transaction wrote and read, which nobody else may write until it ends. It never waits itself, so it
 * cannot be part of a deadlock. One thread fills it; once it is in the {@link LockTable}, the commit lock guards it.
 */
public final class Claims {
    /** The claims of one kind. */
    public final class Part {
        final List<Intervals.Node<Claims>> single = new ArrayList<>(0);
        final List<Footprint> bulk = new ArrayList<>(0);

        public void add(KeyRange range) {
            single.add(new Intervals.Node<>(range, Claims.this));
        }

        /** Claims a sorted footprint as a whole, in constant time. */
        public void addAll(Footprint footprint) {
            bulk.add(footprint);
        }

        Claims claims() {
            return Claims.this;
        }
    }

    final byte[] id;
    final byte[] globalId;
    final Set<Request> waiters = new LinkedHashSet<>(0);
    /** A range around the keys that consumers have passed over because of these claims. */
    @Nullable
    KeyRange passedOver;

    private final Part writes = new Part();
    private final Part reads = new Part();

    public Claims(byte[] id, byte[] globalId) {
        this.id = id;
        this.globalId = globalId;
    }

    public Part writes() {
        return writes;
    }

    public Part reads() {
        return reads;
    }
}
