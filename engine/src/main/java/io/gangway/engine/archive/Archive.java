package io.gangway.engine.archive;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A store's archive, as the rest of the store sees it. Thread-safe. The defaults are those of a store without one. */
public interface Archive extends Closeable {
    Archive NONE = new Archive() {};

    /** Takes the archive, and throws unless the log continues it. Recovery calls this before it changes anything. */
    default void attach() throws IOException {}

    /** Starts archiving, once the recovered log is durable. The listener runs whenever more has been archived. */
    default void start(Listener listener) {}

    /** Runs the background work once, in an environment without threads. */
    default void step() {}

    /** Returns the LSN through which the archive durably has every record. */
    default long position() {
        return 0;
    }

    /** Returns the LSN after which the log must keep every record. */
    default long needsAfter() {
        return Long.MAX_VALUE;
    }

    /** Returns the {@link FileHeader#standIn} of the archive that was last reached. */
    default long standIn() {
        return FileHeader.ORDINARY;
    }

    /** Has the durable records archived soon, without waiting. */
    default void hurry() {}

    /** Waits until the durable records are archived, and says false if the archive fails or stops answering. */
    default boolean catchUp() {
        return true;
    }

    /**
     * Has a new file begin after a record, so that a prune can cut there. No later record may be durable yet.
     */
    default void cutAfter(long lsn) {}

    /** Returns for how long a durable record has been waiting at most, or zero. */
    default Duration lag() {
        return Duration.ZERO;
    }

    /** Returns why the archive holds the log back, or null if it works. */
    default @Nullable String failure() {
        return null;
    }

    @Override
    default void close() {}

    /** Hears that the archive has advanced. */
    interface Listener {
        void archived() throws IOException;
    }
}
