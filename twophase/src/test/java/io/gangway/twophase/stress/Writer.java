package io.gangway.twophase.stress;

import io.gangway.ConflictException;
import io.gangway.Durability;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Transaction;
import io.gangway.WriteAccess;
import io.gangway.io.Threads;
import io.gangway.twophase.ResourceManager;
import io.gangway.twophase.XaConnection;
import io.gangway.twophase.stress.Model.State;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletionException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** Makes random transactions, and ends them in every way that there is. One thread. */
final class Writer {
    /** How a transaction is run and ended. */
    enum Way {
        UPDATE,
        COMMIT,
        DEFERRED,
        ASYNC,
        ROLLBACK,
        PREPARE,
        XA_ONE_PHASE,
        XA_TWO_PHASES,
        XA_ROLLBACK
    }

    private record Branch(int getFormatId, byte[] getGlobalTransactionId, byte[] getBranchQualifier) implements Xid {}

    private final Tables tables;
    private final Model model;
    private final ResourceManager manager;
    private final SplittableRandom random;

    Writer(Tables tables, Model model, ResourceManager manager, SplittableRandom random) {
        this.tables = tables;
        this.model = model;
        this.manager = manager;
        this.random = random;
    }

    /** Runs one transaction, and returns false if it met a conflict. */
    boolean transact(Way way) throws XAException {
        try {
            switch (way) {
                case UPDATE -> model.durable(tables.store().compute(this::work));
                case XA_ONE_PHASE, XA_TWO_PHASES, XA_ROLLBACK -> transactInBranch(way);
                default -> transactLocally(way);
            }
            return true;
        } catch (ConflictException | CompletionException | XAException e) {
            Throwable cause = e instanceof ConflictException ? e : e.getCause();
            if (!(cause instanceof ConflictException) || cause.getMessage().startsWith("Timed out")) {
                throw e;
            }
            return false;
        }
    }

    private void transactLocally(Way way) {
        try (Transaction tx = tables.store().begin()) {
            State state = work(tx);
            switch (way) {
                case ROLLBACK -> {
                    return;
                }
                case DEFERRED -> {
                    tx.commit(Durability.DEFERRED);
                    model.visible(state);
                    return;
                }
                case ASYNC -> tx.commitAsync().join();
                case PREPARE -> {
                    PreparedTransaction prepared = tx.prepare(idOf(state.id()));
                    dawdle();
                    prepared.commit();
                }
                default -> tx.commit();
            }
            model.durable(state);
        }
    }

    private void transactInBranch(Way way) throws XAException {
        Xid xid = new Branch(1, idOf(model.nextId()), new byte[1]);
        try (XaConnection connection = manager.connect()) {
            XAResource resource = connection.xaResource();
            resource.start(xid, XAResource.TMNOFLAGS);
            State state = workOrRollBack(connection, xid);
            resource.end(xid, XAResource.TMSUCCESS);
            if (way != Way.XA_ONE_PHASE) {
                resource.prepare(xid);
                dawdle();
            }
            if (way == Way.XA_ROLLBACK) {
                resource.rollback(xid);
            } else {
                resource.commit(xid, way == Way.XA_ONE_PHASE);
                model.durable(state);
            }
        }
    }

    private State workOrRollBack(XaConnection connection, Xid xid) throws XAException {
        try {
            return work(connection);
        } catch (ConflictException e) {
            connection.xaResource().rollback(xid);
            throw e;
        }
    }

    private State work(WriteAccess tx) {
        int id = model.nextId();
        try (Trace trace = new Trace(tables, tx, random)) {
            readAndWrite(trace, tx, id, random.nextInt(4));
            dawdle();
            int head = readHead(tx);
            readAndWrite(trace, tx, id, 1 + random.nextInt(8));
            tx.put(tables.head(), Tables.HEAD_KEY, id);
            State parent = model.found(head);
            return model.attempt(id, parent, trace.replayOn(parent));
        }
    }

    private int readHead(WriteAccess tx) {
        int roll = random.nextInt(5);
        Map.Entry<Integer, Integer> taken = roll == 1 ? tx.firstForUpdate(tables.head(), Range.all()) : null;
        if (taken != null) {
            return taken.getValue();
        }
        return roll == 0 ? tx.get(tables.head(), Tables.HEAD_KEY) : tx.getForUpdate(tables.head(), Tables.HEAD_KEY);
    }

    private void readAndWrite(Trace trace, WriteAccess tx, int id, int steps) {
        for (int i = 0; i < steps; i++) {
            if (random.nextInt(3) == 0) {
                trace.read(30);
            } else {
                trace.write(tx, id);
            }
        }
    }

    /** Sometimes lets a checkpoint pass by. */
    private void dawdle() {
        if (random.nextInt(30) == 0) {
            Threads.park(random.nextInt(10_000_000));
        }
    }

    private static byte[] idOf(int id) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(id).array();
    }
}
