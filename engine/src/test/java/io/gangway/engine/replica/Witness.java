package io.gangway.engine.replica;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Options;
import io.gangway.Range;
import io.gangway.ReadAccess;
import io.gangway.Table;
import io.gangway.engine.common.Sizes;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * A replica that applies each entry as it is ordered, and never crashes; and a model beside it, on which each deed that
 * commits is done again, one after another. They must stay equal.
 */
final class Witness {
    final Seat seat;
    final Map<String, Deed> undecided = new LinkedHashMap<>();
    final Set<String> committed = new HashSet<>();

    /** The model after each entry that changed it. */
    final List<NavigableMap<Integer, String>> states = new ArrayList<>(List.of(new TreeMap<>()));

    private final Network network;
    private final Consumer<String> met;
    private final boolean forgetsBuffers;
    private Table<Integer, String> rows;
    private Table<String, String> marks;

    /** If it forgets its buffers after each entry, it must read again what the others can prove unchanged. */
    Witness(Network network, boolean forgetsBuffers, Consumer<String> met) {
        this.network = network;
        this.forgetsBuffers = forgetsBuffers;
        this.met = met;
        this.seat = new Seat(network, Options.builder().build(), Sizes.DEFAULT);
        seat.leaderless = true;
        seat.open();
        network.onOrdered = this::follow;
    }

    void watchTables() {
        rows = seat.store().table("rows", Codecs.INT, Codecs.STRING);
        marks = seat.store().table("marks", Codecs.STRING, Codecs.STRING);
    }

    private void follow() {
        byte[] bytes = network.log.get(network.log.size() - 1);
        long before = seat.replica.storedPosition().index();
        seat.applyNext();
        assertThat(seat.replica.failure()).isNull();
        Entry entry = Entry.decode(bytes);
        if (seat.replica.storedPosition().index() == before) {
            met.accept(entry.requests().isEmpty() ? "a repeated barrier" : "a repeated batch");
        } else if (!entry.requests().isEmpty()) {
            note(entry);
            if (forgetsBuffers) {
                seat.store().checkpoint();
            }
        }
        if (rows != null) {
            replay(new String(bytes, StandardCharsets.ISO_8859_1));
        }
    }

    private void note(Entry entry) {
        int[] verdicts =
                new Books(seat.engine().state().views()).sender(entry.member()).verdicts();
        for (int i = 0; i < verdicts.length; i++) {
            met.accept(
                    Request.decode(entry.requests().get(i)).getClass().getSimpleName() + " " + Verdict.of(verdicts[i]));
        }
        if (verdicts.length > 1) {
            met.accept("a batch of several");
        }
    }

    private void replay(String entry) {
        ReadAccess local = seat.replica.local();
        List<Deed> done = undecided.values().stream()
                .filter(deed -> local.count(marks, Range.prefix(deed.mark)) > 0)
                .sorted(Comparator.comparingInt(deed -> entry.indexOf(deed.mark)))
                .toList();
        NavigableMap<Integer, String> model = new TreeMap<>(states.get(states.size() - 1));
        for (Deed deed : done) {
            assertThat(deed.told)
                    .as("what the caller of " + deed.mark + " was told")
                    .isNotEqualTo(Deed.Told.NOT_COMMITTED);
            deed.steps.forEach(step -> step.accept(model));
            undecided.remove(deed.mark);
            committed.add(deed.mark);
        }
        assertThat(contentOf(local, rows)).isEqualTo(model);
        if (!done.isEmpty()) {
            states.add(model);
        }
    }

    static NavigableMap<Integer, String> contentOf(ReadAccess reads, Table<Integer, String> rows) {
        NavigableMap<Integer, String> content = new TreeMap<>();
        reads.scan(rows, Range.all()).stream().forEach(row -> content.put(row.getKey(), row.getValue()));
        return content;
    }
}
