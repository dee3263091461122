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
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "cluster",
        description = "Look at a cluster through one of its nodes.",
        subcommands = ClusterCommand.Status.class)
final class ClusterCommand {
    private ClusterCommand() {}

    @Command(
            name = "status",
            description = "Show a running node's role, its leader, its lag and which members answer it.")
    static final class Status extends ReportAction {
        @Mixin
        Target target = new Target();

        @Override
        Fields report(Terminal terminal) throws IOException {
            long pid = target.isPid() ? Long.parseLong(target.given) : holderOf(Path.of(target.given));
            try (Jvm jvm = Jvm.attach(pid)) {
                List<NodeView> nodes =
                        jvm.find("Node", NodeView.class, target.isPid() ? target.store : Path.of(target.given));
                return describe(Target.onlyOne(nodes, "JVM " + pid, "such node of a cluster open", "nodes"));
            } catch (UndeclaredThrowableException e) {
                throw new IllegalStateException("JVM " + pid + " has closed the node, or has ended", e);
            }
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
