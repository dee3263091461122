package io.gangway.history;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Checks committed transactions for serializability, from what they saw alone.
 *
 * <p>Each key holds a list to which writers append their ids, so its last value gives the order of its versions. That
 * fixes every dependency: write after write, read after write, and write after read.
 */
public final class History {
    /** A committed transaction: the list that it saw for each key, empty if absent, and the keys it appended to. */
    public record Event(long id, Map<Integer, List<Long>> reads, Set<Integer> appends) {}

    private final Map<Long, Set<Long>> successors = new HashMap<>();
    private final List<String> anomalies = new ArrayList<>();

    private History() {}

    /** Returns a description of each anomaly. Without write skew, only writers of a key depend on its readers. */
    static List<String> anomalies(Collection<Event> events, Map<Integer, List<Long>> last, boolean allowWriteSkew) {
        return anomalies(events, last, allowWriteSkew, Map.of());
    }

    /** As above, where each transaction must also come after some that had returned before it began. */
    public static List<String> anomalies(
            Collection<Event> events,
            Map<Integer, List<Long>> last,
            boolean allowWriteSkew,
            Map<Long, List<Long>> after) {
        History history = new History();
        events.forEach(event -> history.successors.put(event.id(), new HashSet<>()));
        after.forEach((id, earlier) -> earlier.forEach(first -> history.addEdge(first, id)));
        last.forEach(history::addVersions);
        for (Event event : events) {
            event.reads().forEach((key, seen) -> {
                boolean appended = event.appends().contains(key);
                List<Long> versions = last.getOrDefault(key, List.of());
                if (appended != versions.contains(event.id())) {
                    history.anomalies.add("lost: the write of " + event.id() + " to key " + key);
                }
                history.addRead(event.id(), seen, versions, appended || !allowWriteSkew);
            });
        }
        history.findCycle();
        return history.anomalies;
    }

    private void addVersions(int key, List<Long> versions) {
        for (int i = 0; i < versions.size(); i++) {
            if (!successors.containsKey(versions.get(i))) {
                anomalies.add("aborted: the write of " + versions.get(i) + " to key " + key);
            } else if (versions.indexOf(versions.get(i)) < i) {
                anomalies.add("doubled: the write of " + versions.get(i) + " to key " + key);
            } else if (i > 0) {
                addEdge(versions.get(i - 1), versions.get(i));
            }
        }
    }

    private void addRead(long reader, List<Long> seen, List<Long> versions, boolean precedesNextWriter) {
        if (seen.size() > versions.size() || !seen.equals(versions.subList(0, seen.size()))) {
            anomalies.add("vanished: what " + reader + " read");
            return;
        }
        if (!seen.isEmpty()) {
            addEdge(seen.get(seen.size() - 1), reader);
        }
        if (precedesNextWriter && seen.size() < versions.size()) {
            addEdge(reader, versions.get(seen.size()));
        }
    }

    private void addEdge(long from, long to) {
        if (from != to && successors.containsKey(from) && successors.containsKey(to)) {
            successors.get(from).add(to);
        }
    }

    /** Sorts topologically; what cannot be sorted is in or behind a cycle. */
    private void findCycle() {
        Map<Long, Integer> waitingFor = new HashMap<>();
        successors.values().forEach(targets -> targets.forEach(to -> waitingFor.merge(to, 1, Integer::sum)));
        Deque<Long> ready = new ArrayDeque<>(successors.keySet());
        ready.removeIf(waitingFor::containsKey);
        while (!ready.isEmpty()) {
            for (long next : successors.get(ready.pop())) {
                if (waitingFor.compute(next, (id, count) -> count == 1 ? null : count - 1) == null) {
                    ready.add(next);
                }
            }
        }
        if (!waitingFor.isEmpty()) {
            anomalies.add("cycle: among "
                    + waitingFor.keySet().stream().sorted().limit(20).toList());
        }
    }
}
