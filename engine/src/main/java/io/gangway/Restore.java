package io.gangway;

import io.gangway.engine.admin.Restoration;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Objects;

/**
 * Makes a new store from a {@linkplain Store#backup backup} and the {@linkplain Options.Builder#archive archive} that
 * continues it, as the store was at any later moment. Immutable.
 *
 * <pre>{@code
 * Restore.of(backup, archive).before(mistake).into(directory);
 * }</pre>
 *
 * <p>It changes neither the backup nor the archive, and works while the store is still running and archiving. Its
 * memory does not grow with the archive.
 */
public final class Restore {
    /** The last commit that a restored store holds. Not for users to implement. */
    public interface Result {
        /** Returns its position, from which the restored store's own go on. */
        long position();

        /** Returns when it was made, or {@link Instant#EPOCH} if there is none, or release 0.1.0 made it. */
        Instant time();
    }

    private record Reached(long position, Instant time) implements Result {}

    private final Restoration plan;

    private Restore(Restoration plan) {
        this.plan = plan;
    }

    /** Returns the restore to the archive's end. Nothing is read before {@link #into}. */
    public static Restore of(Path backup, Path archive) {
        return new Restore(new Restoration(
                Objects.requireNonNull(backup, "backup"), Objects.requireNonNull(archive, "archive"), null, null));
    }

    /**
     * Returns this restore with only the commits that were made before a time, to the microsecond. A time beyond the
     * archive's end restores to the end. If there is a position too, the earlier of the two counts.
     */
    public Restore before(Instant time) {
        return new Restore(
                new Restoration(plan.backup(), plan.archive(), Objects.requireNonNull(time, "time"), plan.through()));
    }

    /** Returns this restore with only the commits up to a {@linkplain Stats#position position}, and that one too. */
    public Restore through(long position) {
        return new Restore(new Restoration(plan.backup(), plan.archive(), plan.before(), position));
    }

    /**
     * Fills a directory that is empty or absent with a closed store, which has exactly the commits up to the target,
     * and the transactions that were then prepared. An archive that ends before the backup gives the backup. Unlogged
     * tables are empty, and keys expire by today's clock. The store starts a history of its own, so it needs an empty
     * archive.
     *
     * <p>A failure leaves no directory that opens.
     *
     * @throws StoreException if the target lies before the backup, a position lies beyond the archive, the archive has
     *     a gap or is another history's, or the directory is not empty
     * @throws CorruptionException if the backup, or a part of the archive that is needed, is damaged
     */
    public Result into(Path emptyDirectory) {
        Restoration.Outcome outcome = plan.into(Objects.requireNonNull(emptyDirectory, "emptyDirectory"), bytes -> {});
        return new Reached(outcome.position(), outcome.time());
    }
}
