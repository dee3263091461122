package io.gangway.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gangway.Codecs;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.twophase.ResourceManager;
import io.gangway.twophase.XaConnection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * A transfer between two stores by two-phase commit, killed between the phases and recovered.
 *
 * <p>It plays the transaction manager itself, to show what one does: prepare everywhere, record the decision durably,
 * and commit everywhere. After a crash, a branch in doubt commits if its decision was recorded, or else rolls back.
 */
public final class TwoStores implements AutoCloseable {
    static final long OPENING_BALANCE = 1000;
    static final long AMOUNT = 100;

    private static final String ACCOUNT = "account";
    private static final String STOPPED = "stopped";

    /** The moments between the phases. */
    enum Moment {
        BEFORE_THE_DECISION,
        AFTER_THE_DECISION,
        AFTER_ONE_COMMIT
    }

    /** Is told of each moment as a transfer passes it. */
    interface Observer {
        void reached(Moment moment) throws IOException;
    }

    /** One store's part of a transfer. */
    private record BranchId(byte[] transfer, String site) implements Xid {
        @Override
        public int getFormatId() {
            return 1;
        }

        @Override
        public byte[] getGlobalTransactionId() {
            return transfer.clone();
        }

        @Override
        public byte[] getBranchQualifier() {
            return site.getBytes(UTF_8);
        }
    }

    /** One store, with one account. */
    private static final class Site {
        final String name;
        final Store store;
        final Table<String, Long> balances;
        final XaConnection connection;
        final XAResource resource;

        Site(Path directory, String name) {
            this.name = name;
            store = Store.open(directory.resolve(name));
            balances = store.table("balances", Codecs.STRING, Codecs.LONG);
            connection = ResourceManager.of(store).connect();
            resource = connection.xaResource();
        }

        /** Phase one. From here on the change can commit whatever happens, and its key stays locked. */
        Xid prepare(byte[] transfer, long change) throws XAException {
            Xid xid = new BranchId(transfer, name);
            resource.start(xid, XAResource.TMNOFLAGS);
            connection.put(balances, ACCOUNT, connection.getOrDefault(balances, ACCOUNT, OPENING_BALANCE) + change);
            resource.end(xid, XAResource.TMSUCCESS);
            resource.prepare(xid);
            return xid;
        }

        long balance() {
            return store.getOrDefault(balances, ACCOUNT, OPENING_BALANCE);
        }
    }

    private final Site east;
    private final Site west;
    private final Store manager;

    /** The transfers that must commit. */
    private final Table<byte[], byte[]> decisions;

    TwoStores(Path directory) {
        east = new Site(directory, "east");
        west = new Site(directory, "west");
        manager = Store.open(directory.resolve("manager"));
        decisions = manager.table("decisions");
    }

    /** Moves money from east to west. If this throws, {@link #recover} settles what it left. */
    void transfer(Observer observer) throws XAException, IOException {
        byte[] transfer = Codecs.UUID.encode(UUID.randomUUID());
        Xid debit = east.prepare(transfer, -AMOUNT);
        Xid credit = west.prepare(transfer, AMOUNT);
        observer.reached(Moment.BEFORE_THE_DECISION);
        manager.put(decisions, transfer, new byte[0]);
        observer.reached(Moment.AFTER_THE_DECISION);
        east.resource.commit(debit, false);
        observer.reached(Moment.AFTER_ONE_COMMIT);
        west.resource.commit(credit, false);
        manager.delete(decisions, transfer);
    }

    /** Settles every branch that is in doubt. No transfer may be under way. */
    void recover() throws XAException {
        for (Site site : List.of(east, west)) {
            for (Xid xid : site.resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN)) {
                boolean decided = manager.get(decisions, xid.getGlobalTransactionId()) != null;
                if (decided) {
                    site.resource.commit(xid, false);
                } else {
                    site.resource.rollback(xid);
                }
                System.out.println(
                        "  " + site.name + " had a branch in doubt: " + (decided ? "committed" : "rolled back"));
            }
        }
        manager.update(tx -> tx.deleteRange(decisions, Range.all()));
    }

    @Override
    public void close() {
        east.store.close();
        west.store.close();
        manager.close();
    }

    /** Kills a transfer at a moment, recovers, and returns the two balances. */
    static List<Long> killAndRecover(Path directory, Moment moment) throws IOException, XAException {
        try (Child child = new Child(Doomed.class, directory.toString(), moment.name())) {
            child.await(STOPPED);
        }
        System.out.println("Killed a transfer of " + AMOUNT + " at " + moment);
        try (TwoStores stores = new TwoStores(directory)) {
            stores.recover();
            return List.of(stores.east.balance(), stores.west.balance());
        }
    }

    public static void main(String[] args) throws IOException, XAException {
        boolean sound = true;
        long moved = 0;
        for (Moment moment : Moment.values()) {
            List<Long> balances = killAndRecover(Path.of(args[0]), moment);
            System.out.println("  east holds " + balances.get(0) + " and west " + balances.get(1));
            moved += moment == Moment.BEFORE_THE_DECISION ? 0 : AMOUNT;
            sound &= balances.equals(List.of(OPENING_BALANCE - moved, OPENING_BALANCE + moved));
        }
        System.out.println(sound ? "Each transfer happened in both stores or in neither" : "THE STORES DISAGREE");
        System.exit(sound ? 0 : 1);
    }

    /** The child process. */
    public static final class Doomed {
        private Doomed() {}

        public static void main(String[] args) throws IOException, XAException {
            new TwoStores(Path.of(args[0])).transfer(moment -> {
                if (moment == Moment.valueOf(args[1])) {
                    System.out.println(STOPPED);
                    Child.awaitKill();
                }
            });
        }
    }
}
