package io.gangway.cluster;

import io.gangway.history.History;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What all {@link Clients} have printed, and the checks on it. Thread-safe. */
final class Histories {
    private static final long NEVER = Long.MAX_VALUE;

    /** One operation. It has no outcome if its process died in it, which counts as unknown. */
    private static final class Operation {
        String kind = "";
        long id;
        long call;
        List<String> details = List.of();
        String outcome = "unknown";
        long returned = NEVER;

        boolean is(String wanted, boolean withControl) {
            return kind.equals(wanted) || (withControl && kind.equals("stale-" + wanted));
        }

        boolean isDone() {
            return outcome.equals("done");
        }
    }

    private final Map<Long, Operation> operations = new HashMap<>();

    /** Takes a line, and says whether it acknowledges a write. */
    synchronized boolean add(String line) {
        List<String> words = List.of(line.split(" "));
        if (!line.endsWith(" .")) {
            return false;
        }
        Operation operation = operations.computeIfAbsent(Long.parseLong(words.get(1)), id -> new Operation());
        operation.id = Long.parseLong(words.get(1));
        if (words.size() > 4) {
            operation.kind = words.get(0);
            operation.call = Long.parseLong(words.get(2));
            operation.details = words.subList(3, words.size() - 1);
            return false;
        }
        operation.outcome = words.get(0);
        operation.returned = operation.isDone() ? Long.parseLong(words.get(2)) : NEVER;
        return operation.isDone() && operation.kind.equals("put");
    }

    synchronized Map<String, Long> outcomes() {
        return operations.values().stream()
                .filter(operation -> !operation.kind.startsWith("stale"))
                .collect(Collectors.groupingBy(operation -> operation.outcome, TreeMap::new, Collectors.counting()));
    }

    static List<Long> idsIn(String list) {
        return Stream.of(list.split(","))
                .filter(id -> !id.isEmpty())
                .map(Long::valueOf)
                .toList();
    }

    /** Searches the transactions for lost, doubled and aborted writes, and for cycles, with the order of real time. */
    synchronized List<String> anomalies(Map<Integer, List<Long>> last, boolean withControl) {
        Set<Long> stored = last.values().stream().flatMap(List::stream).collect(Collectors.toSet());
        List<Operation> committed = operations.values().stream()
                .filter(operation -> operation.is("transaction", withControl))
                .filter(operation ->
                        operation.isDone() || (operation.outcome.equals("unknown") && stored.contains(operation.id)))
                .toList();
        return History.anomalies(
                committed.stream().map(Histories::eventOf).toList(), last, false, realTimeOf(committed));
    }

    private static History.Event eventOf(Operation operation) {
        History.Event event = new History.Event(operation.id, new HashMap<>(), new HashSet<>());
        for (String detail : operation.details) {
            int key = Integer.parseInt(detail.substring(1, detail.indexOf('=')));
            event.reads().put(key, idsIn(detail.substring(detail.indexOf('=') + 1)));
            if (detail.startsWith("a")) {
                event.appends().add(key);
            }
        }
        return event;
    }

    /** Those that returned before the last of them was called follow from that one, and are left out. */
    private static Map<Long, List<Long>> realTimeOf(List<Operation> committed) {
        NavigableMap<Long, Operation> byReturn = new TreeMap<>();
        committed.stream().filter(Operation::isDone).forEach(operation -> byReturn.put(operation.returned, operation));
        Map<Long, List<Long>> after = new HashMap<>();
        for (Operation operation : committed) {
            List<Long> earlier = new ArrayList<>();
            long lastCall = Long.MIN_VALUE;
            for (Operation before :
                    byReturn.headMap(operation.call, false).descendingMap().values()) {
                if (before.returned < lastCall) {
                    break;
                }
                earlier.add(before.id);
                lastCall = Math.max(lastCall, before.call);
            }
            after.put(operation.id, earlier);
        }
        return after;
    }

    /**
     * Returns the operations on registers, as lines for Porcupine, with a last read of each. A put of unknown outcome
     * that nobody saw is left out, since it could always be put last; one that failed is, so that to have seen it is an
     * error.
     */
    synchronized List<String> registers(Map<Integer, Long> last, boolean withControl) {
        List<Operation> gets = operations.values().stream()
                .filter(operation -> operation.is("get", withControl) && operation.isDone())
                .toList();
        Set<Long> seen = new HashSet<>(last.values());
        gets.forEach(get -> seen.add(Long.valueOf(get.details.get(1))));
        List<Operation> puts = operations.values().stream()
                .filter(put -> put.is("put", false)
                        && (put.isDone() || (put.outcome.equals("unknown") && seen.contains(put.id))))
                .toList();
        long end = System.nanoTime();
        Stream<String> lastReads = puts.stream()
                .map(put -> Integer.valueOf(put.details.get(0)))
                .distinct()
                .map(key -> "get " + key + " " + last.getOrDefault(key, 0L) + " " + end + " " + (end + 1));
        return Stream.concat(
                        Stream.concat(gets.stream(), puts.stream())
                                .map(operation ->
                                        operation.kind.replace("stale-", "") + " " + String.join(" ", operation.details)
                                                + " " + operation.call + " " + operation.returned),
                        lastReads)
                .toList();
    }
}
