package io.gangway.connector;

import java.io.IOException;

/** Open Liberty, with no command port. */
final class Liberty extends Server {
    Liberty() throws IOException {
        super("liberty");
        write("servers/bank/bootstrap.properties", "command.port=-1\n");
    }

    @Override
    ProcessBuilder command() {
        ProcessBuilder command = new ProcessBuilder("sh", DOWNLOADS + "/wlp/bin/server", "run", "bank");
        command.environment().put("WLP_USER_DIR", base.toString());
        return command;
    }

    @Override
    void setDeployed(boolean deployed) throws IOException {
        String whole = template("liberty.xml");
        write(
                "servers/bank/server.xml",
                deployed ? whole : whole.replaceAll("(?s)<!-- Deployed.*</server>", "</server>"));
    }
}
