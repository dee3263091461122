package io.gangway.cli;

import static io.gangway.cli.Run.gangway;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.cli.command.ExitCodes;
import io.gangway.twophase.ResourceManager;
import io.gangway.twophase.XaConnection;
import java.nio.file.Path;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class XaCommandTest {
    private static final String XID = "-7:01:02";

    private record Id(int getFormatId, byte[] getGlobalTransactionId, byte[] getBranchQualifier) implements Xid {}

    @TempDir
    Path directory;

    @BeforeEach
    void prepare() throws XAException {
        try (Store store = Store.open(directory);
                XaConnection connection = ResourceManager.of(store).connect()) {
            Table<String, Long> table = store.table("t", Codecs.STRING, Codecs.LONG);
            Xid xid = new Id(-7, new byte[] {1}, new byte[] {2});
            connection.xaResource().start(xid, XAResource.TMNOFLAGS);
            connection.put(table, "a", 1L);
            connection.xaResource().end(xid, XAResource.TMSUCCESS);
            connection.xaResource().prepare(xid);
        }
    }

    @Test
    void aStoppedStoresBranchIsListedCommittedAndForgotten() {
        assertThat(gangway("xa", "list", directory).succeeds()).contains(XID, "PREPARED");
        gangway("xa", "commit", directory, XID).fails(ExitCodes.USAGE, "--reason");
        gangway("xa", "commit", directory, "1:ff:", "--reason", "typo").fails(ExitCodes.FAILED, "1:ff:");

        gangway("xa", "commit", directory, XID, "--reason", "ticket 12").succeeds();

        assertThat(gangway("get", directory, "t", "a").succeeds()).isEqualTo("1\n");
        assertThat(gangway("xa", "list", directory).succeeds()).contains("FORCED_COMMIT", "ticket 12");
        gangway("xa", "forget", directory, XID).succeeds();
        assertThat(gangway("xa", "list", directory, "--json").succeeds()).isEqualTo("{\"count\":0,\"branches\":[]}\n");
    }

    @Test
    void aRunningStoresBranchIsRolledBackByPid() {
        try (Store store = Store.open(directory);
                ResourceManager manager = ResourceManager.of(store)) {
            gangway("xa", "list", directory).fails(ExitCodes.LOCKED, "PID");

            gangway("xa", "rollback", ProcessHandle.current().pid(), XID, "--reason", "gone")
                    .succeeds();

            assertThat(manager.inDoubt().get(0).reason()).isEqualTo("gone");
        }
        gangway("get", directory, "t", "a").fails(ExitCodes.ABSENT, "no key");
    }
}
