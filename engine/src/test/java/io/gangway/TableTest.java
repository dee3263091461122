package io.gangway;

import static io.gangway.testing.Bytes.bytes;
import static io.gangway.testing.Bytes.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableTest extends StoreFixture {
    @ParameterizedTest
    @ValueSource(strings = {"", " ", "../up", "a\nb", "\0", "<b>\"%s{0}", "\ud83d\ude00"})
    void aTableOfAnyNameIsDurableOnceCreated(String name) {
        store.table(name);
        crash();
        assertThat(store.tableNames()).containsExactlyInAnyOrder(name, TABLE);
    }

    @Test
    void aNameMayHave255Bytes() {
        assertThat(store.table("\u00e9".repeat(127) + "a").name()).hasSize(128);
        assertThatIllegalArgumentException().isThrownBy(() -> store.table("\u00e9".repeat(128)));
        assertThatIllegalArgumentException().isThrownBy(() -> store.table("\ud800"));
        assertThat(store.tableNames()).hasSize(2);
    }

    @Test
    void threadsThatCreateOneTableGetTheSameOne() {
        Task.inParallel(8, thread -> store.put(store.table("shared"), bytes(thread), bytes()));
        assertThat(keys(store.scan(store.table("shared"), Range.all()))).hasSize(8);
    }

    @Test
    void aTableRefusesOtherBuiltInCodecsThanItWasCreatedWith() {
        reopen();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> store.table(TABLE, Codecs.LONG, Codecs.LONG))
                .withMessageContaining(TABLE);
        assertThatIllegalArgumentException().isThrownBy(() -> store.table(TABLE, Codecs.STRING, Codecs.INT));
    }

    @Test
    void bytesAndUsersCodecsAlwaysPass() {
        put("a", 7);
        Codec<Long> own = Codec.of(Codecs.LONG::encode, Codecs.LONG::decode);
        assertThat(store.get(store.table(TABLE, Codecs.BYTES, own), utf8("a"))).isEqualTo(7);
    }

    @Test
    void aCodecMayReuseItsArray() {
        ByteBuffer reused = ByteBuffer.allocate(4);
        Codec<Integer> codec = Codec.of(
                value -> reused.putInt(0, value).array(),
                bytes -> ByteBuffer.wrap(bytes).getInt());
        Table<Integer, Integer> numbers = store.table("numbers", codec, codec);
        store.put(numbers, 1, 10);
        store.update(tx -> List.of(2, 3, 4).forEach(key -> tx.put(numbers, key, 10 * key)));
        store.update(tx -> tx.deleteRange(numbers, Range.between(2, 3)));
        assertThat(keys(store.scan(numbers, Range.between(1, 4)))).containsExactly(1, 3);
        assertThat(store.get(numbers, 1)).isEqualTo(10);
        assertThat(store.get(numbers, 4)).isEqualTo(40);
    }

    @Test
    void aCodecThatThrowsHarmsNeitherTheTransactionNorTheStore() {
        Codec<Long> inverse = Codec.of(value -> bytes((int) (100 / value)), bytes -> 100L / bytes[0]);
        Table<Long, Long> fragile = store.table("fragile", inverse, inverse);
        Transaction tx = writing("a");
        assertThatThrownBy(() -> tx.put(fragile, 1L, 0L)).isInstanceOf(ArithmeticException.class);
        assertThatThrownBy(() -> store.put(fragile, 0L, 1L)).isInstanceOf(ArithmeticException.class);
        tx.put(fragile, 2L, 1000L);
        tx.commit();
        assertThatThrownBy(() -> store.get(fragile, 2L)).isInstanceOf(ArithmeticException.class);
        assertThat(store.get(fragile, 1L)).isNull();
        assertThat(get("a")).isEqualTo(1);
    }

    @Test
    void arraysPassedInOrHandedOutAreTheCallers() {
        Table<byte[], byte[]> raw = store.table("raw");
        byte[] array = bytes(1);
        store.update(tx -> {
            tx.put(raw, array, array);
            array[0]++;
            tx.get(raw, bytes(1))[0]++;
            Cursor<byte[], byte[]> cursor = tx.scan(raw, Range.all());
            cursor.next();
            cursor.key()[0]++;
            cursor.value()[0]++;
        });
        store.get(raw, bytes(1))[0]++;
        assertThat(store.get(raw, bytes(1))).containsExactly(1);
    }

    @Test
    void anEmptyValueIsNotAnAbsentOne() {
        store.put(store.table("raw"), bytes(), bytes());
        crash();
        assertThat(store.get(store.table("raw"), bytes())).isEmpty();
        reopen();
        assertThat(store.getOrDefault(store.table("raw"), bytes(), bytes(1))).isEmpty();
        assertThat(store.getOrDefault(store.table("raw"), bytes(0), bytes(1))).containsExactly(1);
    }

    @Test
    void aDroppedTableStaysDroppedAndItsNameStartsAfresh() {
        store.put(store.table("old"), bytes(1), bytes());
        store.checkpoint();
        store.put(store.table("old"), bytes(2), bytes());
        store.dropTable("old");
        crash();
        assertThat(store.tableNames()).containsExactly(TABLE);
        assertThat(store.first(store.table("old", Codecs.INT, Codecs.INT), Range.all()))
                .isNull();
    }

    @Test
    void theHandleOfADroppedTableIsDeadEvenIfTheNameReturns() {
        store.dropTable(TABLE);
        store.table(TABLE, Codecs.STRING, Codecs.LONG);
        assertThatIllegalStateException().isThrownBy(() -> get("a")).withMessageContaining(TABLE);
        assertThatIllegalStateException().isThrownBy(() -> put("a", 1));
        assertThatIllegalStateException().isThrownBy(() -> store.scan(table, Range.all()));
    }

    @Test
    void aTransactionCannotCommitToATableDroppedMeanwhile() {
        Table<byte[], byte[]> kept = store.table("kept");
        Transaction tx = writing("a");
        tx.put(kept, bytes(1), bytes());
        store.dropTable(TABLE);
        assertThatThrownBy(tx::commit).isInstanceOfAny(IllegalStateException.class, ConflictException.class);
        assertThat(store.get(kept, bytes(1))).isNull();
    }

    @Test
    void anUnloggedTableSurvivesACleanClose() {
        store.put(scratch(), "a", 1L);
        reopen();
        assertThat(store.get(scratch(), "a")).isEqualTo(1);
    }

    @Test
    void anUnloggedTableIsEmptyAfterACrashWhateverWasCheckpointed() {
        store.put(scratch(), "closed", 1L);
        reopen();
        store.put(scratch(), "checkpointed", 1L);
        store.checkpoint();
        Table<String, Long> scratch = scratch();
        store.update(tx -> {
            tx.put(scratch, "buffered", 1L);
            tx.put(table, "logged", 1L);
        });
        crash();
        assertThat(store.tableNames()).contains("scratch");
        assertThat(store.first(scratch(), Range.all())).isNull();
        assertThat(get("logged")).isEqualTo(1);
        reopen();
        assertThat(store.first(scratch(), Range.all())).isNull();
    }

    @Test
    void anUnloggedTableIsEmptyAfterACrashThatFollowsOpenAtOnce() {
        store.put(scratch(), "a", 1L);
        reopen();
        crash();
        assertThat(store.get(scratch(), "a")).isNull();
    }

    @Test
    void aTransactionThatWroteAnUnloggedTableCannotBePrepared() {
        Transaction tx = store.begin();
        tx.put(scratch(), "a", 1L);
        assertThatIllegalStateException().isThrownBy(() -> tx.prepare(bytes(1)));
        assertThat(store.prepared()).isEmpty();
    }

    @Test
    void aTableCannotBeOpenedAsTheOtherKind() {
        scratch();
        assertThatIllegalArgumentException().isThrownBy(() -> store.table("scratch"));
        assertThatIllegalArgumentException().isThrownBy(() -> store.unloggedTable(TABLE, Codecs.STRING, Codecs.LONG));
    }
}
