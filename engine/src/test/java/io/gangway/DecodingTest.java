package io.gangway;

import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.testing.StoreFixture;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a reader is told when a codec cannot decode what is stored. */
class DecodingTest extends StoreFixture {
    @Test
    void aBuiltInCodecNamesTheTableAndTheKeyOnEveryPath() {
        store.put(store.table(TABLE), Codecs.STRING.encode("ada"), bytes(1));
        Transaction tx = store.begin();
        List<Runnable> reads = List.of(
                () -> get("ada"),
                () -> store.first(table, Range.all()),
                this::contents,
                () -> tx.getForUpdate(table, "ada"));

        reads.forEach(read -> assertThatThrownBy(read::run)
                .isExactlyInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("the value of", "\"ada\"", TABLE, "LONG needs 8 bytes"));
    }

    @Test
    void aKeyThatCannotBeDecodedIsShownAsBytes() {
        store.put(store.table(TABLE), bytes(0xFF), Codecs.LONG.encode(1L));

        assertThatThrownBy(this::contents).hasMessageContainingAll("decode key", TABLE, "not UTF-8");
    }

    @Test
    void aUsersOwnExceptionComesThroughAsItIs() {
        RuntimeException own = new UncheckedIOException(new IOException("thrown on purpose"));
        put("ada", 1);
        Table<String, Long> failing = store.table(TABLE, Codecs.STRING, Codec.of(Codecs.LONG::encode, stored -> {
            throw own;
        }));

        assertThatThrownBy(() -> store.get(failing, "ada")).isSameAs(own);
        assertThat(own.getSuppressed()[0]).hasMessageContainingAll("\"ada\"", TABLE);
    }
}
