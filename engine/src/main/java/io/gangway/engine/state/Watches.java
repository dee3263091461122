package io.gangway.engine.state;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.common.Intervals;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.record.StoreRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The futures that wait for a change in a range. Thread-safe; its lock is taken after the commit lock.
 *
 * <p>A watch is <em>open</em> until a record writes in its range, and then <em>due</em> until that record is visible.
 * Each table has an index of its own, so a commit to a table without watches pays for one lookup.
 */
public final class Watches {
    private static final class Watch {
        final TableInfo table;
        final Intervals.Node<Watch> place;
        final CompletableFuture<Void> future = new CompletableFuture<>();

        Watch(TableInfo table, KeyRange range) {
            this.table = table;
            this.place = new Intervals.Node<>(range, this);
        }

        void complete() {
            try {
                table.checkExists();
                future.complete(null);
            } catch (IllegalStateException dropped) {
                future.completeExceptionally(dropped);
            }
        }
    }

    private record OfTable(TableInfo table, Set<Watch> all, Intervals<Watch> index) {}

    private record Due(Watch watch, long lsn) {}

    private final Marks marks;
    private final Executor callbacks;
    private final ReentrantLock lock = new ReentrantLock();

    @GuardedBy("lock")
    private final Map<Integer, OfTable> open = new HashMap<>();

    /** In the order of their LSNs. */
    private final Queue<Due> due = new ConcurrentLinkedQueue<>();

    private final AtomicInteger openCount = new AtomicInteger();

    @GuardedBy("lock")
    private @Nullable Consumer<CompletableFuture<Void>> ending;

    Watches(Marks marks, Executor callbacks) {
        this.marks = marks;
        this.callbacks = callbacks;
    }

    /**
     * Opens a watch, which is due at once if its range has a write that is not yet visible. It needs the commit lock.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // the dependent action cannot fail
    CompletableFuture<Void> add(TableInfo table, KeyRange range, boolean changed) {
        Watch watch = new Watch(table, range);
        lock.lock();
        try {
            if (ending != null) {
                ending.accept(watch.future);
                return watch.future;
            }
            if (changed) {
                due.add(new Due(watch, marks.applied()));
                return watch.future;
            }
            OfTable ofTable =
                    open.computeIfAbsent(table.id(), absent -> new OfTable(table, new HashSet<>(), new Intervals<>()));
            ofTable.all.add(watch);
            if (!range.isEmpty()) {
                ofTable.index.add(watch.place);
            }
            openCount.incrementAndGet();
        } finally {
            lock.unlock();
        }
        watch.future.whenComplete((done, failure) -> remove(watch));
        return watch.future;
    }

    private void remove(Watch watch) {
        lock.lock();
        try {
            OfTable ofTable = open.get(watch.table.id());
            if (ofTable != null && ofTable.all.remove(watch)) {
                ofTable.index.remove(watch.place);
                openCount.decrementAndGet();
                if (ofTable.all.isEmpty()) {
                    open.remove(watch.table.id());
                }
            }
        } finally {
            lock.unlock();
        }
    }

    /** Makes the watches due that a record touches, once the catalog has its changes. It needs the commit lock. */
    void applied(long lsn, StoreRecord record) {
        if (openCount.get() == 0) {
            return;
        }
        Consumer<Watch> makeDue = watch -> due.add(new Due(watch, lsn));
        lock.lock();
        try {
            takeWritten(record.logged(), makeDue);
            takeWritten(record.unlogged(), makeDue);
            PackedBatch layer = record.layer();
            if (layer != null) {
                takeIf(
                        table -> layer.firstIn(KeyRange.ofTable(table.id())) != null,
                        range -> layer.firstIn(range) != null,
                        makeDue);
            }
            if (!record.hiddenChanges().isEmpty()) {
                takeIf(TableInfo::isRemoved, range -> true, makeDue);
            }
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private void takeWritten(byte[] batch, Consumer<Watch> action) {
        for (Batch write = new Batch(batch); write.next(); ) {
            OfTable ofTable = open.get(write.table());
            if (ofTable != null) {
                take(ofTable, write.kind() == Batch.Kind.CLEAR ? write.range() : KeyRange.ofKey(write.key()), action);
            }
        }
    }

    private void take(OfTable ofTable, KeyRange range, Consumer<Watch> action) {
        for (Intervals.Node<Watch> place; (place = ofTable.index.overlapping(range)) != null; ) {
            remove(place.owner());
            action.accept(place.owner());
        }
    }

    @GuardedBy("lock")
    private void takeIf(Predicate<TableInfo> inTable, Predicate<KeyRange> inRange, Consumer<Watch> action) {
        List<Watch> taken = new ArrayList<>();
        for (OfTable ofTable : open.values()) {
            if (inTable.test(ofTable.table)) {
                ofTable.all.stream()
                        .filter(watch -> inRange.test(watch.place.range()))
                        .forEach(taken::add);
            }
        }
        taken.forEach(this::remove);
        taken.forEach(action);
    }

    /** Completes the watches on keys that a consumer had passed over, and that are now free. */
    void released(KeyRange keys) {
        List<Watch> taken = new ArrayList<>();
        lock.lock();
        try {
            for (OfTable ofTable : List.copyOf(open.values())) {
                take(ofTable, keys, taken::add);
            }
        } finally {
            lock.unlock();
        }
        taken.forEach(watch -> callbacks.execute(watch::complete));
    }

    /** Completes the watches whose records are visible. Whoever makes a record visible calls it afterwards. */
    public void completeVisible() {
        if (due.isEmpty()) {
            return;
        }
        List<Watch> taken = new ArrayList<>();
        lock.lock();
        try {
            for (Due first = due.peek(); first != null && first.lsn <= marks.visible(); first = due.peek()) {
                taken.add(due.remove().watch);
            }
        } finally {
            lock.unlock();
        }
        taken.forEach(watch -> callbacks.execute(watch::complete));
    }

    /** Fails every watch, now and from now on. */
    public void end(Supplier<RuntimeException> reason) {
        endBy(future -> future.completeExceptionally(reason.get()));
    }

    /** Completes every watch, now and from now on, since a later copy of the store may differ anywhere. */
    public void completeAll() {
        endBy(future -> future.complete(null));
    }

    private void endBy(Consumer<CompletableFuture<Void>> outcome) {
        completeVisible();
        List<Watch> taken = new ArrayList<>();
        lock.lock();
        try {
            ending = ending == null ? outcome : ending;
            takeIf(table -> true, range -> true, taken::add);
            for (Due first = due.poll(); first != null; first = due.poll()) {
                taken.add(first.watch);
            }
        } finally {
            lock.unlock();
        }
        taken.forEach(watch -> callbacks.execute(() -> outcome.accept(watch.future)));
    }

    public int openCount() {
        return openCount.get();
    }
}
