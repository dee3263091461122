package io.gangway.services;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.gangway.Range;
import io.gangway.Sequence;
import io.gangway.Transaction;
import io.gangway.engine.admin.Admin;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SequenceTest extends StoreFixture {
    @ParameterizedTest
    @ValueSource(strings = {"", TABLE, "züge\n"})
    void startsAtOneAndNeverRepeatsThroughCrashes(String name) {
        assertThat(store.sequence(name).next()).isEqualTo(1);
        long last = store.sequence(name).next();
        assertThat(last).isEqualTo(2);
        for (int i = 0; i < 3; i++) {
            crash();
            long next = store.sequence(name).next();
            assertThat(next).isGreaterThan(last);
            last = next;
        }
        reopen();
        assertThat(store.sequence(name).next()).isGreaterThan(last);
        assertThat(store.tableNames()).containsExactly(TABLE);
        store.verify();
    }

    @Test
    void threadsGetRisingNumbersOfTheirOwnWithFewFlushes() {
        long flushes = store.stats().logFlushes();
        long[][] numbers = new long[4][];

        Task.inParallel(
                4,
                thread -> numbers[thread] = LongStream.generate(store.sequence("ids")::next)
                        .limit(50_000)
                        .toArray());

        Stream.of(numbers).forEach(own -> assertThat(own).isSorted());
        assertThat(Stream.of(numbers).flatMapToLong(LongStream::of).distinct().count())
                .isEqualTo(200_000);
        assertThat(store.stats().logFlushes() - flushes).isLessThan(50);
    }

    @Test
    void isNoPartOfATransaction() {
        long first;
        try (Transaction tx = writing("a")) {
            first = store.sequence("ids").next();
            tx.rollback();
        }
        long second = store.compute(tx -> {
            tx.count(table, Range.all());
            long id = store.sequence("other").next() + store.sequence("ids").next();
            tx.put(table, "id", id);
            return id;
        });

        assertThat(List.of(first, second)).containsExactly(1L, 3L);
    }

    @Test
    void refusesBadNamesAndStoresThatCannotWrite() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> store.sequence("x".repeat(256)))
                .withMessageContaining("255");
        assertThatIllegalArgumentException().isThrownBy(() -> store.sequence("\ud800"));
        Sequence ids = store.sequence("ids");
        ids.next();
        reopen(options.readOnly(true));

        assertThatIllegalStateException().isThrownBy(ids::next).withMessageContaining("closed");
        assertThatIllegalStateException()
                .isThrownBy(store.sequence("ids")::next)
                .withMessageContaining("read-only");
    }

    @Test
    void endsRatherThanWrapAround() {
        Admin.of(store).skipSequenceTo("ids", Long.MAX_VALUE - 1);

        assertThat(store.sequence("ids").next()).isEqualTo(Long.MAX_VALUE - 1);
        assertThatIllegalStateException().isThrownBy(store.sequence("ids")::next);
    }
}
