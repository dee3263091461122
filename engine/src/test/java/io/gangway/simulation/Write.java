package io.gangway.simulation;

import io.gangway.Range;
import io.gangway.Table;
import io.gangway.WriteAccess;
import java.time.Instant;
import java.util.NavigableMap;

/** A change to the keys of a table from {@code from} up to {@code to}: a put if it has a value, or else a delete. */
record Write(String table, String from, String to, String value) {
    /** No simulation lasts this long. */
    static final Instant DISTANT = Instant.parse("3000-01-01T00:00:00Z");

    /** Returns the deadline that a value is put with, or null. It follows from the value, so a reader can check it. */
    static Instant deadlineOf(String value) {
        return value.startsWith("-1") ? DISTANT.plusSeconds(value.length()) : null;
    }

    /** Takes null for a delete. */
    static Write ofKey(String table, String key, String value) {
        return new Write(table, key, key + '\0', value);
    }

    void applyTo(NavigableMap<String, String> rows) {
        rows.subMap(from, to).clear();
        if (value != null) {
            rows.put(from, value);
        }
    }

    void applyTo(WriteAccess transaction, Table<String, String> handle) {
        if (value != null && deadlineOf(value) != null) {
            transaction.put(handle, from, value, deadlineOf(value));
        } else if (value != null) {
            transaction.put(handle, from, value);
        } else if (to.equals(from + '\0') && from.hashCode() % 3 == 0) {
            // A key that has expired is as good as deleted, and leaves work for the remover.
            transaction.put(handle, from, "expired ".repeat(from.hashCode() % 2 == 0 ? 1 : 700), Instant.EPOCH);
        } else if (to.equals(from + '\0')) {
            transaction.delete(handle, from);
        } else {
            transaction.deleteRange(handle, Range.between(from, to));
        }
    }

    boolean overlaps(Write other) {
        return table.equals(other.table) && from.compareTo(other.to) < 0 && other.from.compareTo(to) < 0;
    }
}
