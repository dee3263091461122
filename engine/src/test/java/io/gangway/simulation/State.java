package io.gangway.simulation;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a store should hold after some commit. Immutable; tables whose names start with "u" are unlogged. */
record State(SortedMap<String, NavigableMap<String, String>> tables, SortedMap<String, Prepared> prepared) {
    static final State EMPTY = new State(new TreeMap<>(), new TreeMap<>());

    /** A prepared transaction, with the key that it read in the shape of a write. */
    record Prepared(List<Write> writes, Write read) {
        Stream<Write> locks() {
            return Stream.concat(writes.stream(), Stream.of(read));
        }
    }

    static boolean isUnlogged(String table) {
        return table.startsWith("u");
    }

    State withEmptyTable(String name) {
        State next = copy();
        next.tables.put(name, new TreeMap<>());
        return next;
    }

    State withoutTable(String name) {
        State next = copy();
        next.tables.remove(name);
        return next;
    }

    State with(List<Write> writes) {
        State next = copy();
        writes.stream()
                .map(Write::table)
                .distinct()
                .forEach(name -> next.tables.put(name, new TreeMap<>(tables.get(name))));
        writes.forEach(write -> write.applyTo(next.tables.get(write.table())));
        return next;
    }

    State withPrepared(String id, Prepared transaction) {
        State next = copy();
        next.prepared.put(id, transaction);
        return next;
    }

    State withResolved(String id, boolean committed) {
        State next = with(committed ? prepared.get(id).writes : List.of());
        next.prepared.remove(id);
        return next;
    }

    State withUnloggedTablesEmpty() {
        State next = copy();
        next.tables.replaceAll((name, rows) -> isUnlogged(name) ? new TreeMap<>() : rows);
        return next;
    }

    boolean isLocked(Write write) {
        return prepared.values().stream().flatMap(Prepared::locks).anyMatch(write::overlaps);
    }

    /** Returns the first difference from other tables, briefly. */
    String differenceFrom(Map<String, NavigableMap<String, String>> found) {
        if (!tables.keySet().equals(found.keySet())) {
            return "tables " + found.keySet() + ", not " + tables.keySet();
        }
        for (String name : tables.keySet()) {
            NavigableMap<String, String> keys = new TreeMap<>(tables.get(name));
            keys.putAll(found.get(name));
            for (String key : keys.keySet()) {
                String wanted = String.valueOf(tables.get(name).get(key));
                String actual = String.valueOf(found.get(name).get(key));
                if (!wanted.equals(actual)) {
                    return "%s/%.12s is %.16s, not %.16s".formatted(name, key, actual, wanted);
                }
            }
        }
        return "the same rows, with " + prepared.keySet() + " prepared";
    }

    private State copy() {
        return new State(new TreeMap<>(tables), new TreeMap<>(prepared));
    }
}
