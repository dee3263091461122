package io.gangway.compatibility;

import io.gangway.cluster.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.transaction.xa.XAException;

/** Writes the {@link History} through a cluster of one, and leaves all steps but the first only in Raft's log. */
final class MemberWriter {
    private MemberWriter() {}

    /**
     * Returns nothing that is open. A power cut takes a member's store back to its last sync, while Raft's log keeps
     * every entry. Putting an earlier copy of the store beside the later log gives that state at a known step.
     */
    static AutoCloseable write(Path directory) throws IOException, XAException {
        Path running = directory.resolveSibling("running-member");
        try (Node node = LoneNode.open(running)) {
            History.writeStep(node.store(), 1);
        }
        Path copy = directory.resolveSibling("member.zip");
        Archives.pack(running, copy);
        Archives.unpack(copy, directory);

        try (Node node = LoneNode.open(running)) {
            History.writeStep(node.store(), 2);
            History.writeStep(node.store(), 3);
        }
        Archives.delete(directory.resolve("raft"));
        Files.move(running.resolve("raft"), directory.resolve("raft"));
        // Ratis leaves this file, with the name of the machine, until the JVM exits.
        for (Path file : Archives.filesIn(directory)) {
            if (file.endsWith("in_use.lock")) {
                Files.delete(file);
            }
        }
        return () -> {};
    }
}
