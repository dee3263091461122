package io.gangway.connector;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.connector.app.StallingDataSource;
import io.gangway.twophase.ResourceManager;
import org.junit.jupiter.api.Test;

/** The packaged adapter in real servers, with Derby as the second resource. Run with {@code -Pservers}. */
class ServersIT {
    @Test
    void wildFlyCommitsRecoversAndRedeploys() throws Exception {
        try (Server server = new WildFly()) {
            commitRecoverAndRedeploy(server);
            assertThat(server.get("local")).isEqualTo("null, then written");
            assertThat(server.console()).doesNotContain("Failed to define class io.gangway");
        }
    }

    @Test
    void libertyCommitsRecoversAndRedeploys() throws Exception {
        try (Server server = new Liberty()) {
            commitRecoverAndRedeploy(server);
        }
    }

    private static void commitRecoverAndRedeploy(Server server) throws Exception {
        server.setDeployed(true);
        server.start();
        assertThat(server.get("create")).isEqualTo("created");
        assertThat(server.get("commit")).isEqualTo("committed");
        assertThat(server.get("rollback")).isEqualTo("rolled back");
        assertThat(server.get("conflict")).isEqualTo("rolled back");
        assertBothHave(server, "[commit]");

        server.send("stall");
        server.await("phase two", () -> server.console().contains(StallingDataSource.STALLED));
        server.kill();
        assertThat(inDoubt(server)).isEqualTo(1);
        server.start();
        server.await("recovery", () -> server.get("in-doubt").equals("0"));
        assertBothHave(server, "[commit, stall]");

        server.setDeployed(false);
        server.await("the directory to be free", () -> inDoubt(server) == 0);
        server.setDeployed(true);
        server.awaitApplication();
        assertThat(server.get("then")).isEqualTo("committed");
        assertBothHave(server, "[commit, stall, then]");
    }

    private static void assertBothHave(Server server, String keys) {
        assertThat(server.get("keys")).isEqualTo(keys + " " + keys);
    }

    private static int inDoubt(Server server) {
        try (Store store = Store.open(
                server.base.resolve("store"), Options.builder().readOnly(true).build())) {
            return ResourceManager.of(store).inDoubt().size();
        }
    }
}
