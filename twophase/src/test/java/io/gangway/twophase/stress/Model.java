package io.gangway.twophase.stress;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The exact state after every commit that was attempted. Thread-safe.
 *
 * <p>Each transaction reads the head and writes its own id there, so the commits form one chain, and whoever reads the
 * head knows the one state that all else must equal.
 */
final class Model {
    /** The state after one commit. Its depth is its place in the chain. */
    record State(int id, State parent, int depth, int[] cells) {}

    private final Map<Integer, State> attempted = new ConcurrentHashMap<>();
    private final Set<Integer> witnessed = ConcurrentHashMap.newKeySet();
    private final AtomicInteger ids = new AtomicInteger();
    private final AtomicInteger visibleDepth = new AtomicInteger();
    private final AtomicInteger durableDepth = new AtomicInteger();

    int nextId() {
        return ids.incrementAndGet();
    }

    /** Notes what a commit will make of its parent, before anybody can see it. The first has no parent. */
    State attempt(int id, State parent, int[] cells) {
        State state = new State(id, parent, parent == null ? 1 : parent.depth + 1, cells);
        attempted.put(id, state);
        return state;
    }

    State attempted(int id) {
        State state = attempted.get(id);
        assertThat(state).as("commit %d, which nobody attempted", id).isNotNull();
        return state;
    }

    /** Returns the state that a reader found, and notes that its commit must have succeeded. */
    State found(int id) {
        witnessed.add(id);
        return attempted(id);
    }

    /** Notes that every later reader must find this commit. */
    void visible(State state) {
        witnessed.add(state.id);
        visibleDepth.accumulateAndGet(state.depth, Math::max);
    }

    /** Notes that every later reader must find this commit, also after a crash. */
    void durable(State state) {
        visible(state);
        durableDepth.accumulateAndGet(state.depth, Math::max);
    }

    int visibleDepth() {
        return visibleDepth.get();
    }

    int durableDepth() {
        return durableDepth.get();
    }

    /** Checks that every commit which was acknowledged or seen leads to the last one, so that none was lost. */
    void assertOneChainTo(State last) {
        Set<Integer> strays = new HashSet<>(witnessed);
        for (State state = last; state != null; state = state.parent) {
            strays.remove(state.id);
        }
        assertThat(strays)
                .as("commits that were seen, but are not in the final history")
                .isEmpty();
    }
}
