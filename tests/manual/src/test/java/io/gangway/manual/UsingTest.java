package io.gangway.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.Table;
import io.gangway.Tuple;
import org.junit.jupiter.api.Test;

class UsingTest extends OpenStore {
    @Test
    void aPrefixScanListsOneCustomersOrders() {
        store.put(store.table("orders", Codecs.TUPLE, Codecs.STRING), Tuple.of("adam", 1), "another customer's");
        try (Printed printed = new Printed()) {
            // snippet begins
            Table<Tuple, String> orders = store.table("orders", Codecs.TUPLE, Codecs.STRING);
            store.put(orders, Tuple.of("ada", 1), "3 valves");
            store.put(orders, Tuple.of("ada", 2), "1 pump");

            try (Cursor<Tuple, String> cursor = store.scan(orders, Range.prefix(Tuple.of("ada")))) {
                while (cursor.next()) {
                    System.out.println(cursor.key().getLong(1) + ": " + cursor.value());
                }
            }
            // snippet ends
            assertThat(printed.lines()).containsExactly("1: 3 valves", "2: 1 pump");
        }
    }
}
