package io.gangway.engine.replica;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Who signs a member's batches, and with which time. It is filled in once the store is open. Thread-safe. */
final class Signature implements Outbox.Author {
    private record Filled(UUID member, long incarnation, LongSupplier micros) {}

    private final Agreement agreement;
    private volatile @Nullable Filled filled;

    Signature(Agreement agreement) {
        this.agreement = agreement;
    }

    void fill(UUID member, long incarnation, LongSupplier micros) {
        filled = new Filled(member, incarnation, micros);
    }

    private Filled filled() {
        return Objects.requireNonNull(filled, "the replica is not connected");
    }

    UUID member() {
        return filled().member;
    }

    long incarnation() {
        return filled().incarnation;
    }

    @Override
    public Entry write(long number, List<ByteBuffer> requests) {
        return new Entry(member(), incarnation(), number, filled().micros.getAsLong(), agreement.latest(), requests);
    }
}
