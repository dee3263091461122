package io.gangway.transactions;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.ConflictException;
import io.gangway.Isolation;
import io.gangway.Range;
import io.gangway.Transaction;
import io.gangway.testing.StoreFixture;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The anomalies of the Hermitage catalogue, at both levels. The table in docs/transactions.md follows these. */
@ParameterizedClass
@EnumSource(Isolation.class)
class AnomalyTest extends StoreFixture {
    @Parameter
    Isolation level;

    private boolean serializable;
    private Transaction t1;
    private Transaction t2;

    @BeforeEach
    void begin() {
        put("x", 10);
        put("y", 20);
        serializable = level == Isolation.SERIALIZABLE;
        t1 = store.begin(level);
        t2 = store.begin(level);
    }

    @Test
    void g0WritesOfTwoTransactionsNeverInterleave() {
        t1.put(table, "x", 11L);
        t2.put(table, "x", 12L);
        t2.put(table, "y", 22L);
        t1.put(table, "y", 21L);
        t1.commit();
        assertThat(commits(t2)).isEqualTo(serializable);
        assertThat(contents()).isEqualTo(serializable ? Map.of("x", 12L, "y", 22L) : Map.of("x", 11L, "y", 21L));
    }

    @Test
    void g1aAnAbortedWriteIsNeverRead() {
        t1.put(table, "x", 101L);
        assertThat(t2.get(table, "x")).isEqualTo(10);
        t1.rollback();
        assertThat(t2.get(table, "x")).isEqualTo(10);
        assertThat(commits(t2)).isTrue();
    }

    @Test
    void g1bAnIntermediateWriteIsNeverRead() {
        t1.put(table, "x", 101L);
        assertThat(t2.get(table, "x")).isEqualTo(10);
        t1.put(table, "x", 11L);
        t1.commit();
        assertThat(t2.get(table, "x")).isEqualTo(10);
        assertThat(get("x")).isEqualTo(11);
    }

    @Test
    void g1cInformationNeverFlowsInACircle() {
        t1.put(table, "x", 11L);
        t2.put(table, "y", 22L);
        assertThat(t1.get(table, "y")).isEqualTo(20);
        assertThat(t2.get(table, "x")).isEqualTo(10);
        t1.commit();
        assertThat(commits(t2)).isEqualTo(!serializable);
    }

    @Test
    void otvAnObservedTransactionNeverVanishes() {
        t1.put(table, "x", 11L);
        t1.put(table, "y", 19L);
        t2.put(table, "x", 12L);
        t1.commit();
        Transaction observer = store.begin(level);
        assertThat(observer.get(table, "x")).isEqualTo(11);
        t2.put(table, "y", 18L);
        assertThat(commits(t2)).isEqualTo(serializable);
        assertThat(observer.get(table, "y")).isEqualTo(19);
        assertThat(observer.get(table, "x")).isEqualTo(11);
    }

    @Test
    void pmpAPredicateReadTwiceGivesTheSameRows() {
        assertThat(where(t1, value -> value == 30)).isEmpty();
        t2.put(table, "z", 30L);
        t2.commit();
        assertThat(where(t1, value -> value % 3 == 0)).isEmpty();
        assertThat(commits(t1)).isTrue();
    }

    @Test
    void pmpAWriteByAStalePredicateFails() {
        where(t1, value -> true).forEach(key -> t1.put(table, key, t1.get(table, key) + 10));
        where(t2, value -> value == 20).forEach(key -> t2.delete(table, key));
        t1.commit();
        assertThat(commits(t2)).isFalse();
    }

    @Test
    void p4AnUpdateIsNeverLost() {
        t1.put(table, "x", t1.get(table, "x") + 1);
        t2.put(table, "x", t2.get(table, "x") + 1);
        t1.commit();
        assertThat(commits(t2)).isFalse();
    }

    @Test
    void gSingleReadsAreNeverSkewed() {
        assertThat(t1.get(table, "x")).isEqualTo(10);
        t2.put(table, "x", 12L);
        t2.put(table, "y", 18L);
        t2.commit();
        assertThat(t1.get(table, "y")).isEqualTo(20);
        t1.delete(table, "y");
        assertThat(commits(t1)).isFalse();
    }

    @Test
    void g2ItemWriteSkewIsPreventedOnlyWhenSerializable() {
        t1.put(table, "x", t1.get(table, "y"));
        t2.put(table, "y", t2.get(table, "x"));
        t1.commit();
        assertThat(commits(t2)).isEqualTo(!serializable);
    }

    @Test
    void g2SkewThroughAPhantomIsPreventedOnlyWhenSerializable() {
        assertThat(where(t1, value -> value % 3 == 0)).isEmpty();
        assertThat(where(t2, value -> value % 3 == 0)).isEmpty();
        t1.put(table, "v", 30L);
        t2.put(table, "w", 42L);
        t1.commit();
        assertThat(commits(t2)).isEqualTo(!serializable);
    }

    @Test
    void g2SkewSeenByAReaderIsPreventedOnlyWhenSerializable() {
        where(t1, value -> true);
        t2.put(table, "y", 25L);
        t2.commit();
        assertThat(contents()).isEqualTo(Map.of("x", 10L, "y", 25L));
        t1.put(table, "x", 0L);
        assertThat(commits(t1)).isEqualTo(!serializable);
    }

    private List<String> where(Transaction tx, LongPredicate predicate) {
        return tx.scan(table, Range.all()).stream()
                .filter(row -> predicate.test(row.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private static boolean commits(Transaction tx) {
        try {
            tx.commit();
            return true;
        } catch (ConflictException e) {
            return false;
        }
    }
}
