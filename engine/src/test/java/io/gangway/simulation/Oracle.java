package io.gangway.simulation;

import io.gangway.CorruptionException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The states that a store may be found in. One thread.
 *
 * <p>It lists the state after each commit since the store was opened, in commit order, from the moment that the commit
 * is attempted. A crash may take back a suffix of them, but never the promised one. So to be found in one of the rest
 * is to hold every acknowledged commit, and each commit whole or not at all.
 */
final class Oracle {
    /** What becomes of unlogged tables at the next opening. */
    enum Unlogged {
        EMPTIED,
        KEPT,
        /** In the middle of a close, or of the opening after it. */
        EITHER
    }

    private final List<State> states = new ArrayList<>();
    private int promised;
    private int visible;
    private Unlogged unlogged = Unlogged.EMPTIED;

    Oracle(State opened) {
        states.add(opened);
    }

    Oracle copy() {
        Oracle copy = since(promised);
        copy.unlogged = unlogged;
        return copy;
    }

    /**
     * Returns an oracle that allows only what a read-only opening found. That does not settle unlogged tables: it may
     * have read a mark of a clean close, or its removal, that was not yet durable.
     */
    Oracle narrowedTo(State found) {
        State logged = found.withUnloggedTablesEmpty();
        Oracle narrow = new Oracle(states.stream()
                .filter(state -> state.withUnloggedTablesEmpty().equals(logged))
                .reduce((earlier, later) -> later)
                .orElseThrow());
        narrow.unlogged = unlogged;
        return narrow;
    }

    /** Returns the states that a backup begun now may hold. */
    Oracle forBackup() {
        return since(visible);
    }

    private Oracle since(int first) {
        Oracle copy = new Oracle(states.get(first));
        copy.states.addAll(states.subList(first + 1, states.size()));
        return copy;
    }

    State latest() {
        return states.get(states.size() - 1);
    }

    /** Notes a commit that is about to be attempted, and returns its number. */
    int attempt(State next) {
        states.add(next);
        return states.size() - 1;
    }

    /** Notes that the last attempt is known to have had no effect. */
    void rolledBack() {
        states.remove(states.size() - 1);
    }

    void durable(int commit) {
        promised = Math.max(promised, commit);
        visible(commit);
    }

    void visible(int commit) {
        visible = Math.max(visible, commit);
    }

    /** Notes that all commits which have returned are durable. */
    void synced() {
        durable(visible);
    }

    void unlogged(Unlogged fate) {
        unlogged = fate;
    }

    /** Notes that an opening has begun, which at some point clears the mark of a clean close. */
    void opening() {
        unlogged = unlogged == Unlogged.KEPT ? Unlogged.EITHER : unlogged;
    }

    /** Checks what a reader saw. Beyond what a deferred commit showed, it may not be taken back. */
    void seen(Map<String, NavigableMap<String, String>> tables) {
        for (int commit = visible; commit < states.size(); commit++) {
            if (states.get(commit).tables().equals(tables)) {
                if (commit > visible) {
                    durable(commit);
                }
                return;
            }
        }
        throw new BrokenPromise("A reader saw no state that it may: " + differences(visible, tables));
    }

    /** Returns the state that an opening found, or throws if it is none of those allowed. */
    State recovered(Map<String, NavigableMap<String, String>> tables, Set<String> preparedIds) {
        for (int commit = states.size() - 1; commit >= promised; commit--) {
            State state = states.get(commit);
            if (state.prepared().keySet().equals(preparedIds)) {
                if (unlogged != Unlogged.EMPTIED && state.tables().equals(tables)) {
                    return state;
                }
                State emptied = state.withUnloggedTablesEmpty();
                if (unlogged != Unlogged.KEPT && emptied.tables().equals(tables)) {
                    return emptied;
                }
            }
        }
        throw new BrokenPromise("Recovery, with " + preparedIds + " prepared and unlogged tables " + unlogged
                + ", found no state that it may: " + differences(promised, tables));
    }

    /** Returns the failure for a store that finds itself damaged, which no crash may cause. */
    static BrokenPromise damaged(CorruptionException report) {
        return new BrokenPromise("A crash has damaged the store", report);
    }

    /** Says whether every state that a crash may leave has a prepared transaction. */
    boolean alwaysHasPrepared() {
        return states.stream()
                .skip(promised)
                .noneMatch(state -> state.prepared().isEmpty());
    }

    private String differences(int first, Map<String, NavigableMap<String, String>> tables) {
        return states.stream()
                .skip(first)
                .map(state -> state.differenceFrom(tables))
                .collect(Collectors.joining("; "));
    }
}
