package io.gangway.io;

import java.io.IOException;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * What goes wrong on a running {@link SimulatedDisk}. Thread-safe.
 *
 * <p>Hooks and predicates run in the calling thread with no lock held, so they may block, or take a crash image. Each
 * verb replaces the earlier one of its kind.
 */
public final class Faults {
    private final AtomicLong calls = new AtomicLong();
    private final AtomicLong failures = new AtomicLong();
    private final SplittableRandom random;
    private volatile Consumer<Call> hook = call -> {};
    private volatile Function<Call, IOException> failure = call -> null;
    private volatile Predicate<Call> skipped = call -> false;
    private volatile boolean shortTransfers;
    private volatile boolean directRefused;
    private volatile int directAlignment = Survival.SECTOR_BYTES;

    Faults(long seed) {
        random = new SplittableRandom(seed);
    }

    public void beforeEachCall(Consumer<Call> newHook) {
        hook = newHook;
    }

    /** Runs some work, and returns how many calls matched meanwhile. This replaces the hook, and leaves none. */
    public long count(Predicate<Call> match, Runnable work) {
        AtomicLong matched = new AtomicLong();
        beforeEachCall(call -> matched.addAndGet(match.test(call) ? 1 : 0));
        work.run();
        beforeEachCall(call -> {});
        return matched.get();
    }

    /** Fails the next call that matches, with an I/O error. */
    public void failOnce(Predicate<Call> match) {
        AtomicBoolean done = new AtomicBoolean();
        failEach(call -> match.test(call) && !done.getAndSet(true));
    }

    /** Fails the next call that matches, and every call after it. */
    public void failFrom(Predicate<Call> match) {
        AtomicBoolean begun = new AtomicBoolean();
        failEach(call -> begun.get() || (match.test(call) && !begun.getAndSet(true)));
    }

    public void failEach(Predicate<Call> match) {
        failWith(call -> match.test(call) ? new IOException("Input/output error, simulated, in " + call) : null);
    }

    /** Fails each call for which the function gives an exception and not null. */
    public void failWith(Function<Call, IOException> newFailure) {
        failure = newFailure;
    }

    /** Lets calls succeed again. What a failed sync lost stays lost. */
    public void heal() {
        failWith(call -> null);
    }

    /** Makes the syncs that match return without doing anything; {@link Call#callers} tells their sites apart. */
    public void skipSyncs(Predicate<Call> match) {
        skipped = match;
    }

    /** Makes about one read or write in four stop early. */
    public void shortenTransfers() {
        shortTransfers = true;
    }

    /** Refuses to open files with O_DIRECT, as ramfs does. */
    public void refuseDirect() {
        directRefused = true;
    }

    /** Sets what O_DIRECT demands of buffers, positions and lengths. It starts at 512. */
    public void alignDirectTo(int bytes) {
        directAlignment = bytes;
    }

    /** Returns how many calls there have been, which is the number of the next. */
    public long calls() {
        return calls.get();
    }

    /** Returns how many calls were made to fail. */
    public long failures() {
        return failures.get();
    }

    /** Announces a call, throws if it is to fail, and returns false if it is a sync to skip. */
    boolean admit(Call.Kind kind, Path path) throws IOException {
        Call call = new Call(calls.getAndIncrement(), kind, path);
        hook.accept(call);
        IOException thrown = failure.apply(call);
        if (thrown != null) {
            failures.incrementAndGet();
            throw thrown;
        }
        return !(call.isSync() && skipped.test(call));
    }

    /** Returns how much of a transfer takes place: a positive multiple of the unit, or all of it. */
    int transferred(int bytes, int unit) {
        if (!shortTransfers || bytes <= unit) {
            return bytes;
        }
        SplittableRandom chance = split();
        return chance.nextInt(4) == 0 ? unit * (1 + chance.nextInt(bytes / unit)) : bytes;
    }

    synchronized SplittableRandom split() {
        return random.split();
    }

    boolean refusesDirect() {
        return directRefused;
    }

    int directAlignment() {
        return directAlignment;
    }
}
