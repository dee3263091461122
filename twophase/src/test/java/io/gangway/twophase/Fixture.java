package io.gangway.twophase;

import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.gangway.Codecs;
import io.gangway.Options;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.io.Clock;
import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A store and its resource manager on a simulated disk, with a clock that the test moves. */
final class Fixture implements AutoCloseable {
    private static final AtomicInteger STORES = new AtomicInteger();

    final SimulatedDisk disk;
    final Path directory;
    final SteppedClock clock = new SteppedClock();
    final Store store;
    final Table<String, Long> table;
    final Manager manager;
    final XaConnection connection;
    final XAResource xa;

    Fixture() {
        this(Options.builder(), false);
    }

    private Fixture(Options.Builder options, boolean threaded) {
        this(new SimulatedDisk(), Path.of("/store-" + STORES.incrementAndGet()).toAbsolutePath(), options, threaded);
    }

    private Fixture(SimulatedDisk disk, Path directory, Options.Builder options, boolean threaded) {
        this.disk = disk;
        this.directory = directory;
        Environment environment = new Environment(disk, clock, false);
        store = TestStores.open(
                directory, options.build(), threaded ? new Environment(disk, Clock.SYSTEM, true) : environment);
        table = store.table("accounts", Codecs.STRING, Codecs.LONG);
        manager = Attachment.of(store, environment).manager();
        connection = manager.connect();
        xa = connection.xaResource();
    }

    /** Returns a fixture whose lock waits end only when something wakes them. */
    static Fixture patient() {
        return new Fixture(Options.builder().lockTimeout(Duration.ofDays(1)), true);
    }

    /** Closes this store, and opens what a disk holds of it. */
    Fixture reopenOn(SimulatedDisk image, Options.Builder options) {
        close();
        return new Fixture(image, directory, options, false);
    }

    Fixture reopenOn(SimulatedDisk image) {
        return reopenOn(image, Options.builder());
    }

    Fixture afterPowerCut() {
        return reopenOn(disk.afterPowerCut(1));
    }

    /** Starts a branch on a new connection. */
    XaConnection started(Xid xid) throws XAException {
        XaConnection started = manager.connect();
        started.xaResource().start(xid, TMNOFLAGS);
        return started;
    }

    /** Leaves an idle branch that has set some keys to 1. */
    void write(Xid xid, String... keys) throws XAException {
        xa.start(xid, TMNOFLAGS);
        for (String key : keys) {
            connection.put(table, key, 1L);
        }
        xa.end(xid, TMSUCCESS);
    }

    void prepare(Xid xid, String... keys) throws XAException {
        write(xid, keys);
        assertThat(xa.prepare(xid)).isEqualTo(XAResource.XA_OK);
    }

    Long get(String key) {
        return store.get(table, key);
    }

    List<Xid> recover() throws XAException {
        return List.of(xa.recover(TMSTARTRSCAN));
    }

    void pass(Duration time) {
        clock.advance(time);
        manager.watch();
    }

    @Override
    public void close() {
        store.close();
    }

    static XAException assertCode(int code, ThrowingCallable call) {
        XAException error = catchThrowableOfType(XAException.class, call);
        assertThat(error).as("an XAException with code %d", code).isNotNull();
        assertThat(error.errorCode).as(error.getMessage()).isEqualTo(code);
        return error;
    }

    /** Starts a call in a thread of its own, and returns once that waits. */
    static <T> FutureTask<T> blocked(Callable<T> call) throws InterruptedException {
        FutureTask<T> task = new FutureTask<>(call);
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        // One look could catch a short wait on the way, such as for a lock that a background thread holds.
        for (int looks = 0; looks < 20; Thread.sleep(1)) {
            assertThat(task).as("a call that should wait").isNotDone();
            Thread.State state = thread.getState();
            looks = state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING ? looks + 1 : 0;
        }
        return task;
    }

    /** Returns a call's XA error code, or zero. */
    static int codeOf(XaCall call) {
        try {
            call.run();
            return 0;
        } catch (XAException e) {
            return e.errorCode;
        }
    }

    interface XaCall {
        void run() throws XAException;
    }
}
