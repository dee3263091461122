package io.gangway.connector;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** WildFly with only the subsystems that the test needs: no discovery, and no management port. */
final class WildFly extends Server {
    private static final Path HOME = DOWNLOADS.resolve("wildfly-" + System.getProperty("wildfly.version"));
    private static final List<String> ARCHIVES = List.of("gangway.rar", "bank.war");

    WildFly() throws IOException {
        super("wildfly");
        write("configuration/standalone.xml", template("wildfly.xml"));
        Files.copy(
                HOME.resolve("standalone/configuration/logging.properties"),
                base.resolve("configuration/logging.properties"));
        write("modules/derby/main/module.xml", template("wildfly-derby.xml"));
        Files.createDirectory(base.resolve("deployments"));
        for (String archive : ARCHIVES) {
            Files.copy(base.resolve(archive), base.resolve("deployments").resolve(archive));
        }
    }

    @Override
    ProcessBuilder command() {
        ProcessBuilder command =
                new ProcessBuilder("sh", HOME + "/bin/standalone.sh", "-Djboss.server.base.dir=" + base);
        command.environment()
                .put("JBOSS_MODULEPATH", HOME.resolve("modules") + File.pathSeparator + base.resolve("modules"));
        return command;
    }

    @Override
    void setDeployed(boolean deployed) throws IOException {
        for (String archive : ARCHIVES) {
            if (deployed) {
                write("deployments/" + archive + ".dodeploy", "");
            } else {
                Files.delete(base.resolve("deployments/" + archive + ".deployed"));
            }
        }
    }
}
