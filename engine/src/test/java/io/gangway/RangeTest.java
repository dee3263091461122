package io.gangway;

import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import io.gangway.testing.StoreFixture;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RangeTest extends StoreFixture {
    @Test
    void eachRangeSelectsTheSameKeysInTheBufferAndInTheTree() {
        putAll("", "a", "ab", "b", "c");
        for (int pass = 0; pass < 2; pass++, store.checkpoint()) {
            assertSelects(Range.all(), "", "a", "ab", "b", "c");
            assertSelects(Range.from("ab"), "ab", "b", "c");
            assertSelects(Range.after("a"), "ab", "b", "c");
            assertSelects(Range.before("b"), "", "a", "ab");
            assertSelects(Range.before(""));
            assertSelects(Range.through("a"), "", "a");
            assertSelects(Range.between("a", "b"), "a", "ab");
            assertSelects(Range.between("b", "b"));
            assertSelects(Range.between("c", "a"));
            assertSelects(Range.prefix("a"), "a", "ab");
            assertSelects(Range.prefix(""), "", "a", "ab", "b", "c");
            assertSelects(Range.prefix("a").and(Range.after("a")), "ab");
            assertSelects(Range.before("b").and(Range.from("b")));
        }
    }

    @Test
    void aPrefixOfTheHighestBytesStaysInItsTable() {
        Table<byte[], byte[]> raw = store.table("raw");
        Stream.of(bytes(0xfe), bytes(0xff), bytes(0xff, 0xff, 1)).forEach(key -> store.put(raw, key, bytes()));
        store.put(store.table("next"), bytes(), bytes());
        assertThat(keys(store.scan(raw, Range.prefix(bytes(0xff))))).containsExactly(bytes(0xff), bytes(0xff, 0xff, 1));
    }

    @Test
    void aTuplePrefixMatchesWholePartsOnly() {
        Table<Tuple, Long> tuples = store.table("tuples", Codecs.TUPLE, Codecs.LONG);
        Stream.of(Tuple.of("a"), Tuple.of("a", 1), Tuple.of("ab"), Tuple.of("a\0b"))
                .forEach(key -> store.put(tuples, key, 0L));
        assertThat(keys(store.scan(tuples, Range.prefix(Tuple.of("a")))))
                .containsExactly(Tuple.of("a"), Tuple.of("a", 1));
    }

    @Test
    void aRangeKeepsItsOwnCopyOfAnArray() {
        Table<byte[], byte[]> raw = store.table("raw");
        store.put(raw, bytes(1), bytes());
        byte[] bound = bytes(1);
        Range<byte[]> range = Range.from(bound);
        bound[0] = 2;
        assertThat(keys(store.scan(raw, range))).containsExactly(bytes(1));
    }

    @Test
    void nullBoundsAreRefused() {
        assertThatNullPointerException().isThrownBy(() -> Range.from(null));
        assertThatNullPointerException().isThrownBy(() -> Range.after(null));
        assertThatNullPointerException().isThrownBy(() -> Range.before(null));
        assertThatNullPointerException().isThrownBy(() -> Range.through(null));
        assertThatNullPointerException().isThrownBy(() -> Range.between("a", null));
        assertThatNullPointerException().isThrownBy(() -> Range.prefix(null));
        assertThatNullPointerException().isThrownBy(() -> Range.all().and(null));
    }

    private void assertSelects(Range<String> range, String... expected) {
        assertThat(keys(store.scan(table, range))).containsExactly(expected);
        List<String> descending =
                Stream.of(expected).sorted((a, b) -> b.compareTo(a)).toList();
        assertThat(keys(store.scanReverse(table, range))).isEqualTo(descending);
    }
}
