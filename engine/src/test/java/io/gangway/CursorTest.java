package io.gangway;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.gangway.testing.StoreFixture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CursorTest extends StoreFixture {
    @BeforeEach
    void fill() {
        putAll("b", "d", "f");
    }

    @Test
    void thereIsNoEntryBeforeTheFirstOrPastTheLast() {
        Cursor<String, Long> cursor = store.scan(table, Range.from("f"));
        assertThatIllegalStateException().isThrownBy(cursor::key);
        assertThatIllegalStateException().isThrownBy(cursor::value);
        assertThat(cursor.next()).isTrue();
        assertThat(cursor.next()).isFalse();
        assertThat(cursor.next()).isFalse();
        assertThatIllegalStateException().isThrownBy(cursor::key);
        assertThatIllegalStateException().isThrownBy(cursor::value);
    }

    @Test
    void aStreamHoldsWhatIsLeftAndClosesItsCursor() {
        Cursor<String, Long> cursor = store.scan(table, Range.all());
        cursor.next();
        assertThat(keys(cursor)).containsExactly("d", "f");
        assertThatIllegalStateException().isThrownBy(cursor::next);
        cursor.close();
    }

    @Test
    void aStoreCursorSeesTheMomentItWasOpened() {
        Cursor<String, Long> cursor = store.scan(table, Range.all());
        store.delete(table, "d");
        putAll("e");
        store.checkpoint();
        store.compact();
        assertThat(keys(cursor)).containsExactly("b", "d", "f");
    }

    @Test
    void aTransactionsCursorSeesWritesAheadOfItOnly() {
        Transaction tx = store.begin();
        Cursor<String, Long> cursor = tx.scan(table, Range.all());
        cursor.next();
        tx.put(table, "a", 1L);
        tx.put(table, "c", 2L);
        tx.deleteRange(table, Range.between("d", "e"));
        tx.put(table, "f", 3L);
        assertThat(cursor.stream()).containsExactly(entry("c", 2L), entry("f", 3L));
    }

    @Test
    void aReverseCursorSeesWritesAheadOfItOnly() {
        Transaction tx = store.begin();
        Cursor<String, Long> cursor = tx.scanReverse(table, Range.all());
        cursor.next();
        tx.put(table, "g", 1L);
        tx.put(table, "e", 2L);
        tx.delete(table, "d");
        assertThat(keys(cursor)).containsExactly("e", "b");
    }

    @Test
    void aCursorEndsWithItsTransactionOrSnapshot() {
        Transaction tx = store.begin();
        Snapshot snapshot = store.snapshot();
        Cursor<String, Long> ofTransaction = tx.scan(table, Range.all());
        Cursor<String, Long> ofSnapshot = snapshot.scan(table, Range.all());
        tx.commit();
        snapshot.close();
        assertThatIllegalStateException().isThrownBy(ofTransaction::next);
        assertThatIllegalStateException().isThrownBy(ofSnapshot::next);
        assertThatIllegalStateException().isThrownBy(() -> snapshot.get(table, "b"));
    }

    @Test
    void aCursorEndsWithItsTable() {
        Cursor<String, Long> cursor = store.scan(table, Range.all());
        cursor.next();
        store.dropTable(TABLE);
        assertThatIllegalStateException().isThrownBy(cursor::key);
        assertThatIllegalStateException().isThrownBy(cursor::value);
        assertThatIllegalStateException().isThrownBy(cursor::next);
    }

    @Test
    void firstAndLastAreTheEndsOfARange() {
        assertThat(store.first(table, Range.after("b"))).isEqualTo(entry("d", 0L));
        assertThat(store.last(table, Range.before("f"))).isEqualTo(entry("d", 0L));
        assertThat(store.first(table, Range.after("f"))).isNull();
        assertThat(store.last(table, Range.before("b"))).isNull();
    }
}
