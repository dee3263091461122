package io.gangway.jmh.orderentry;

import io.gangway.Codec;
import io.gangway.Codecs;
import io.gangway.ReadAccess;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Tuple;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * The tables. A row is the numbers that the transactions compute with, money in cents, padded to about the size of
 * TPC-C's row. In the keys, w is a warehouse, d a district, c a customer, o an order and i an item.
 */
final class Schema {
    static final int DISTRICTS = 10;

    /** The fields of a warehouse and of a district. Only a district has a next order. */
    static final int TAX = 0;

    static final int YEAR_TO_DATE = 1;
    static final int NEXT_ORDER = 2;

    /** The fields of a customer. */
    static final int BALANCE = 0;

    static final int PAID = 1;
    static final int PAYMENTS = 2;
    static final int DELIVERIES = 3;

    /** The fields of an order. The carrier is 0 until delivery. */
    static final int CUSTOMER = 0;

    static final int CARRIER = 1;
    static final int LINES = 2;

    /** The fields of an order line. The time is 0 until delivery. */
    static final int ITEM = 0;

    static final int AMOUNT = 1;
    static final int DELIVERED_AT = 2;

    /** The fields of an item's stock. */
    static final int QUANTITY = 0;

    static final int SOLD = 1;
    static final int SALES = 2;

    /** The one field of an item, and of a history row. */
    static final int CENTS = 0;

    static final long[] NO_FIELDS = {};

    /** By (i). */
    final Table<Tuple, long[]> items;
    /** By (w). */
    final Table<Tuple, long[]> warehouses;
    /** By (w, i). */
    final Table<Tuple, long[]> stock;
    /** By (w, d). */
    final Table<Tuple, long[]> districts;
    /** By (w, d, c). */
    final Table<Tuple, long[]> customers;
    /** An index: (w, d, last name, c). */
    final Table<Tuple, long[]> customersByName;
    /** By the payer's (w, d, c) and count of payments, then the (w, d) that was paid. */
    final Table<Tuple, long[]> history;
    /** By (w, d, o). */
    final Table<Tuple, long[]> orders;
    /** An index: (w, d, c, o). */
    final Table<Tuple, long[]> ordersByCustomer;
    /** The orders that await delivery: (w, d, o). */
    final Table<Tuple, long[]> newOrders;
    /** By (w, d, o, line). */
    final Table<Tuple, long[]> orderLines;

    Schema(Store store) {
        items = table(store, "items", 1, 82);
        warehouses = table(store, "warehouses", 2, 89);
        stock = table(store, "stock", 3, 306);
        districts = table(store, "districts", 3, 95);
        customers = table(store, "customers", 4, 655);
        customersByName = table(store, "customers by name", 0, 0);
        history = table(store, "history", 1, 46);
        orders = table(store, "orders", 3, 24);
        ordersByCustomer = table(store, "orders by customer", 0, 0);
        newOrders = table(store, "new orders", 0, 0);
        orderLines = table(store, "order lines", 3, 54);
    }

    private static Table<Tuple, long[]> table(Store store, String name, int fields, int rowBytes) {
        Codec<long[]> rows = Codec.of(
                row -> {
                    ByteBuffer bytes = ByteBuffer.allocate(rowBytes);
                    bytes.asLongBuffer().put(row);
                    return bytes.array();
                },
                bytes -> {
                    long[] row = new long[fields];
                    ByteBuffer.wrap(bytes).asLongBuffer().get(row);
                    return row;
                });
        return store.table(name, Codecs.TUPLE, rows);
    }

    /** Reads a row that must exist. */
    static long[] row(ReadAccess access, Table<Tuple, long[]> table, Tuple key) {
        return Objects.requireNonNull(access.get(table, key), () -> table.name() + " has no row " + key);
    }
}
