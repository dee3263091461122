package io.gangway.simulation;

import io.gangway.ConflictException;
import io.gangway.DiskFullException;
import io.gangway.Durability;
import io.gangway.Range;
import io.gangway.Snapshot;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.StoreFailedException;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.io.SteppedClock;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/** Uses an open store, and tells an {@link Oracle} all that it attempts and all that it is promised. One thread. */
final class Client {
    private record Held(Snapshot snapshot, Table<String, String> table, Map<String, String> rows) {}

    private final Store store;
    private final Oracle oracle;
    private final Map<String, Table<String, String>> handles = new HashMap<>();
    private final Deque<Held> snapshots = new ArrayDeque<>();

    Client(Store store, Oracle oracle) {
        this.store = store;
        this.oracle = oracle;
    }

    State state() {
        return oracle.latest();
    }

    void createTable(String name) {
        if (!state().tables().containsKey(name)) {
            oracle.durable(attempt(state().withEmptyTable(name), () -> table(name)));
        }
    }

    void dropTable(String name) {
        if (state().isLocked(new Write(name, "", "~", null))) {
            expectConflict(() -> store.dropTable(name));
            return;
        }
        oracle.durable(attempt(state().withoutTable(name), () -> store.dropTable(name)));
        handles.remove(name);
    }

    /** Commits, or checks that it cannot if a key is locked. */
    void commit(List<Write> writes, Durability durability) {
        Runnable commit = () -> transact(writes, transaction -> transaction.commit(durability));
        if (writes.stream().anyMatch(state()::isLocked)) {
            expectConflict(commit);
            return;
        }
        int number = attempt(state().with(writes), commit);
        oracle.visible(number);
        if (durability == Durability.SYNC && !writes.stream().map(Write::table).allMatch(State::isUnlogged)) {
            oracle.durable(number);
        }
    }

    /** Does nothing if a key is locked, since the commit would then lose its place in the order. */
    void commitAsync(List<Write> writes) {
        if (writes.stream().noneMatch(state()::isLocked)) {
            CompletableFuture<Void> done = new CompletableFuture<>();
            int number = attempt(state().with(writes), () -> transact(writes, tx -> startCommit(tx, done)));
            done.thenRun(() -> oracle.durable(number));
        }
    }

    private static void startCommit(Transaction transaction, CompletableFuture<Void> done) {
        CompletableFuture<Void> commit = transaction.commitAsync();
        try {
            commit.getNow(null);
        } catch (CompletionException e) {
            throw e.getCause() instanceof StoreException refusal ? refusal : e;
        }
        commit.thenAccept(done::complete);
    }

    /** Prepares a transaction that reads one key first. Does nothing if the id or a key is taken. */
    void prepare(String id, List<Write> writes, String readKey) {
        State before = state();
        String table = writes.get(0).table();
        State.Prepared prepared = new State.Prepared(writes, Write.ofKey(table, readKey, null));
        if (before.prepared().containsKey(id) || prepared.locks().anyMatch(before::isLocked)) {
            return;
        }
        oracle.durable(attempt(before.withPrepared(id, prepared), () -> {
            try (Transaction transaction = store.begin()) {
                String read = transaction.get(table(table), readKey);
                check(Objects.equals(read, before.tables().get(table).get(readKey)), "A transaction misread a key");
                // So many reads are claimed as a whole. Nobody writes these keys.
                for (int i = 0; id.equals("id0") && i < 300; i++) {
                    transaction.get(table(table), "~~" + i);
                }
                writes.forEach(write -> write.applyTo(transaction, table(write.table())));
                transaction.prepare(id.getBytes(StandardCharsets.UTF_8));
            }
        }));
    }

    /** Takes the first entry of a table that no prepared transaction holds, as a queue's consumer does. */
    void consume(String name) {
        List<Write> delete = state().tables().get(name).keySet().stream()
                .map(key -> Write.ofKey(name, key, null))
                .filter(write -> !state().isLocked(write))
                .limit(1)
                .toList();
        if (!delete.isEmpty()) {
            oracle.durable(attempt(
                    state().with(delete),
                    () -> store.update(tx -> {
                        String taken =
                                tx.firstForUpdate(table(name), Range.all()).getKey();
                        check(taken.equals(delete.get(0).from()), "A consumer took the wrong entry");
                        tx.delete(table(name), taken);
                    })));
        }
    }

    /** Puts a key, and lets its lifetime pass. That is final only once a later commit has recorded the time. */
    void outlive(Write put, SteppedClock clock) {
        Duration lifetime = Duration.ofHours(1);
        oracle.durable(attempt(
                state().with(List.of(put)), () -> store.put(table(put.table()), put.from(), put.value(), lifetime)));
        attempt(state().with(List.of(Write.ofKey(put.table(), put.from(), null))), () -> clock.advance(lifetime));
        commit(List.of(Write.ofKey(put.table(), "witness", put.from())), Durability.SYNC);
    }

    void resolve(String id, boolean commit) {
        oracle.durable(attempt(state().withResolved(id, commit), () -> {
            try {
                if (commit) {
                    Stores.prepared(store).get(id).commit();
                } else {
                    Stores.prepared(store).get(id).rollback();
                }
            } catch (DiskFullException e) {
                throw new AssertionError("An outcome must work on a full disk", e);
            }
        }));
    }

    /** Checks that each prepared transaction still holds what it read, and the first and last of what it wrote. */
    void checkLocks() {
        for (State.Prepared prepared : state().prepared().values()) {
            List<Write> writes = prepared.writes();
            for (Write locked : List.of(prepared.read(), writes.get(0), writes.get(writes.size() - 1))) {
                commit(List.of(Write.ofKey(locked.table(), locked.from(), "intruder")), Durability.SYNC);
            }
        }
    }

    void sync() {
        store.sync();
        oracle.synced();
    }

    void checkpoint() {
        store.checkpoint();
        oracle.synced();
    }

    void read() {
        oracle.seen(Stores.tables(store, store));
    }

    /** Takes a snapshot, and keeps it with what it shows of one table. */
    void holdSnapshot(String name) {
        Snapshot snapshot = store.snapshot();
        oracle.seen(Stores.tables(store, snapshot));
        snapshots.add(new Held(snapshot, table(name), Stores.rows(snapshot, table(name))));
    }

    /** Checks that the oldest snapshot shows what it did, unless its table is gone, and closes it. */
    void releaseSnapshot() {
        Held held = snapshots.poll();
        if (held != null) {
            try (Snapshot snapshot = held.snapshot) {
                boolean dropped = handles.get(held.table.name()) != held.table;
                check(dropped || Stores.rows(snapshot, held.table).equals(held.rows), "A snapshot has changed");
            }
        }
    }

    /** After any exception but {@link StoreFailedException}, a change must have had no effect. */
    private int attempt(State next, Runnable change) {
        int number = oracle.attempt(next);
        try {
            change.run();
            return number;
        } catch (StoreException | IllegalArgumentException e) {
            if (!(e instanceof StoreFailedException)) {
                oracle.rolledBack();
            }
            throw e;
        }
    }

    private void transact(List<Write> writes, Consumer<Transaction> finish) {
        try (Transaction transaction = store.begin()) {
            writes.forEach(write -> write.applyTo(transaction, table(write.table())));
            if (writes.size() == 3) {
                writeAndTakeBack(transaction, writes.get(0));
            }
            finish.accept(transaction);
        }
    }

    private void writeAndTakeBack(Transaction transaction, Write near) {
        Transaction.Savepoint savepoint = transaction.savepoint();
        transaction.deleteRange(table(near.table()), Range.all());
        transaction.put(table(near.table()), near.from(), "taken back");
        savepoint.rollback();
    }

    private Table<String, String> table(String name) {
        return handles.computeIfAbsent(name, absent -> Stores.table(store, name));
    }

    private static void expectConflict(Runnable change) {
        try {
            change.run();
        } catch (ConflictException e) {
            return;
        }
        throw new AssertionError("A prepared transaction has lost a lock");
    }

    private static void check(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }
}
