package io.gangway.cli.command;

import io.gangway.cli.measure.Holder;
import io.gangway.cli.measure.Jvm;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Terminal;
import io.gangway.engine.admin.Admin;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** It is public because JMX needs its nested interface to be. */
@Command(
        name = "cluster",
        description = "Look at a cluster through one of its nodes.",
        subcommands = ClusterCommand.Status.class)
public final class ClusterCommand {
    private ClusterCommand() {}

    /** The attributes of a node's MXBean. They are declared again here, which keeps Ratis out of the tool's jar. */
    public interface NodeView {
        String getAddress();

        String getRole();

        boolean isReady();

        @Nullable
        String getLeader();

        @Nullable
        String getClusterId();

        long getTerm();

        long getAppliedIndex();

        long getLag();

        long getCopiesPulled();

        @Nullable
        String getTrouble();

        String[] getMembers();

        String[] getReachableMembers();
    }

    @Command(
            name = "status",
            description = "Show a running node's role, its leader, its lag and which members answer it.")
    static final class Status extends Action {
        @Mixin
        Target target = new Target();

        @Mixin
        Format format = new Format();

        @Override
        int run(Terminal terminal) throws IOException {
            long pid = target.isPid() ? Long.parseLong(target.given) : holderOf(Path.of(target.given));
            try (Jvm jvm = Jvm.attach(pid)) {
                List<NodeView> nodes =
                        jvm.find("Node", NodeView.class, target.isPid() ? target.store : Path.of(target.given));
                if (nodes.size() != 1) {
                    throw new IllegalStateException("JVM " + pid
                            + (nodes.isEmpty()
                                    ? " has no such node of a cluster open"
                                    : " has several nodes; choose one with --store"));
                }
                format.print(terminal, describe(nodes.get(0)));
            } catch (UndeclaredThrowableException e) {
                throw new IllegalStateException("JVM " + pid + " has closed the node, or has ended", e);
            }
            return 0;
        }

        private static long holderOf(Path directory) throws IOException {
            if (Admin.lacksStore(directory)) {
                throw new IllegalArgumentException(Admin.quote(directory) + " holds no store; check the path");
            }
            return Holder.of(directory)
                    .orElseThrow(() -> new IllegalStateException("No process that this system shows has "
                            + Admin.quote(directory) + " open; start the node, or give its PID"))
                    .pid();
        }

        private static Fields describe(NodeView node) {
            String leader = node.getLeader();
            List<String> reachable = List.of(node.getReachableMembers());
            return new Fields()
                    .with("address", node.getAddress())
                    .with("role", node.getRole())
                    .with("ready", node.isReady())
                    .with("leader", leader)
                    .with("clusterId", node.getClusterId())
                    .with("term", node.getTerm())
                    .with("appliedIndex", node.getAppliedIndex())
                    .with("lag", node.getLag())
                    .with("copiesPulled", node.getCopiesPulled())
                    .with("trouble", node.getTrouble())
                    .with(
                            "members",
                            Stream.of(node.getMembers())
                                    .map(member -> new Fields()
                                            .with("address", member)
                                            .with("leader", member.equals(leader))
                                            .with("reachable", reachable.contains(member)))
                                    .toList());
        }
    }
}
