package io.gangway.engine.replica;

import io.gangway.engine.batch.Batch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The members that have asked for the cluster's turn, in that order. The first has it, and no other member writes to
 * the tables that its place guards. Immutable.
 *
 * <p>It is stored as each place in turn: the member's id, a u32 count, and so many u32 table ids.
 */
record TurnQueue(List<Place> places) {
    static final TurnQueue EMPTY = new TurnQueue(List.of());

    /** A member has one place at most. */
    record Place(UUID member, Set<Integer> tables) {}

    @Nullable
    UUID holder() {
        return places.isEmpty() ? null : places.get(0).member;
    }

    boolean has(UUID member) {
        return places.stream().anyMatch(place -> place.member.equals(member));
    }

    boolean keepsOut(UUID member, Set<Integer> written) {
        return !places.isEmpty() && !member.equals(holder()) && !Collections.disjoint(places.get(0).tables, written);
    }

    /** Returns the queue with a member at its end, or with other tables at the place that it has. */
    TurnQueue with(UUID member, Set<Integer> tables) {
        Place taken = new Place(member, tables);
        return new TurnQueue(
                has(member)
                        ? places.stream()
                                .map(place -> place.member.equals(member) ? taken : place)
                                .toList()
                        : Stream.concat(places.stream(), Stream.of(taken)).toList());
    }

    TurnQueue without(UUID member) {
        return has(member)
                ? new TurnQueue(places.stream()
                        .filter(place -> !place.member.equals(member))
                        .toList())
                : this;
    }

    byte[] encode() {
        ByteBuffer bytes = Batch.allocate(places.stream()
                .mapToLong(place -> 2L * Long.BYTES + Integer.BYTES * (1L + place.tables.size()))
                .sum());
        for (Place place : places) {
            Entry.putMember(bytes, place.member).putInt(place.tables.size());
            place.tables.forEach(bytes::putInt);
        }
        return bytes.array();
    }

    static TurnQueue decode(ByteBuffer bytes) {
        List<Place> places = new ArrayList<>();
        while (bytes.hasRemaining()) {
            Place place = new Place(Entry.member(bytes), new TreeSet<>());
            for (int count = bytes.getInt(); count > 0; count--) {
                place.tables.add(bytes.getInt());
            }
            places.add(place);
        }
        return new TurnQueue(places);
    }
}
