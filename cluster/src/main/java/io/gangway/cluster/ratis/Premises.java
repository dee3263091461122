package io.gangway.cluster.ratis;

import io.gangway.StoreException;
import io.gangway.engine.StoreDirectory;
import io.gangway.engine.admin.Admin;
import io.gangway.engine.replica.Position;
import io.gangway.io.Environment;
import io.gangway.io.Text;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.ratis.util.FileUtils;

/** What must be so before a node opens. A refusal changes nothing. */
final class Premises {
    private Premises() {}

    /** Throws unless the port is free. Ratis would find that out only after it has begun to change its files. */
    static void checkPort(Path directory, Address bind) throws IOException {
        try (ServerSocket probe = new ServerSocket()) {
            probe.bind(new InetSocketAddress(bind.host(), bind.port()));
        } catch (IOException e) {
            if (!Admin.lacksStore(directory)) {
                // The likelier mistake is that this very node runs already, and the lock names its process.
                StoreDirectory.lockRemains(Environment.SYSTEM.disk(), directory).close();
            }
            throw cannotListen(bind, e);
        }
    }

    static StoreException cannotListen(Address bind, Throwable cause) {
        return new StoreException(
                "The node cannot listen at " + bind + ": " + Text.quote(String.valueOf(cause.getMessage()))
                        + "; free the port, or choose an address of this machine",
                cause);
    }

    static void checkSeed(Config config, Membership membership) {
        Path seed = config.seed();
        if (seed != null && config.isFirst() && membership.stage() == Membership.Stage.NEW && Admin.lacksStore(seed)) {
            throw new StoreException("The seed " + Text.quote(seed)
                    + " holds no store. Check the path, or leave the seed out if the cluster exists already");
        }
    }

    /** A member that has lost any of its files has forgotten what it promised, and must not take part again. */
    static void checkFiles(Membership membership, Position stored) throws IOException {
        if (membership.stage() == Membership.Stage.NEW && !stored.equals(Position.NONE)) {
            throw Membership.damage(Membership.fileIn(membership.storage()), "is missing", null);
        }
        if (!membership.hasLog()) {
            return;
        }
        Path votes = membership.logDirectory().resolve("raft-meta");
        if (membership.stage() != Membership.Stage.FOUNDING && !Files.exists(votes)) {
            throw Membership.damage(votes, "is missing", null);
        }
        new LogFiles(membership.logDirectory()).mend(stored.index());
    }

    /**
     * Deletes the log of a join that was cut short. It may be incomplete, Ratis would start it all the same, and the
     * node has promised nothing in it.
     */
    static void clearUnusedLog(Membership membership) throws IOException {
        if (membership.stage() == Membership.Stage.JOINING && Files.exists(membership.groupDirectory())) {
            FileUtils.deleteFully(membership.groupDirectory());
        }
    }
}
