package io.gangway.engine.tx;

import io.gangway.ConflictException;
import io.gangway.engine.lock.Owner;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** Words and counts conflicts. Thread-safe. */
final class Conflicts {
    private final Function<byte[], String> describer;
    private final LongAdder count = new LongAdder();

    Conflicts(Function<byte[], String> describer) {
        this.describer = describer;
    }

    /** Returns the exception for a conflict at a key, and tells the owner whether running again may help. */
    ConflictException at(Owner owner, byte[] key, String before, String after, boolean retryable) {
        count.increment();
        owner.setContestedKey(retryable ? key : null);
        return new ConflictException(
                before + describer.apply(key) + after + "; the transaction was rolled back, try again");
    }

    long count() {
        return count.sum();
    }
}
