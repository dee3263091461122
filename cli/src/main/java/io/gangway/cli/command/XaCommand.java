package io.gangway.cli.command;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.StoreLockedException;
import io.gangway.cli.measure.Jvm;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Terminal;
import io.gangway.twophase.ResourceManager;
import io.gangway.twophase.ResourceManagerMXBean;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "xa",
        description = "List and resolve XA branches that are in doubt.",
        subcommands = {XaCommand.Listing.class, XaCommand.Commit.class, XaCommand.Rollback.class, XaCommand.Forget.class
        })
final class XaCommand {
    private static final String TYPE = "ResourceManager";

    private XaCommand() {}

    /** Works through the same MXBean whether the store is stopped or running. */
    abstract static class OnManager extends ReportAction {
        @Mixin
        Target target = new Target();

        abstract Fields apply(ResourceManagerMXBean manager);

        Options.Builder optionsFor(Path directory) {
            return Location.toRead();
        }

        @Override
        final Fields report(Terminal terminal) throws IOException {
            return target.isPid() ? inJvm(Long.parseLong(target.given)) : inDirectory(Path.of(target.given));
        }

        private Fields inDirectory(Path directory) throws IOException {
            try (Store stopped = Location.openExisting(directory, optionsFor(directory))) {
                // This registers the bean, until the store closes.
                ResourceManager.of(stopped);
                return apply(Jvm.own()
                        .find(TYPE, ResourceManagerMXBean.class, directory)
                        .get(0));
            } catch (StoreLockedException e) {
                throw new StoreLockedException(
                        e.getMessage() + ", or give that JVM's PID in place of the directory", e);
            }
        }

        private Fields inJvm(long pid) throws IOException {
            try (Jvm jvm = Jvm.attach(pid)) {
                List<ResourceManagerMXBean> managers = jvm.find(TYPE, ResourceManagerMXBean.class, target.store);
                String wanted = "ResourceManager open" + (target.store == null ? "" : " for that store");
                return apply(Target.onlyOne(managers, "JVM " + pid, wanted, "stores"));
            } catch (UndeclaredThrowableException e) {
                throw new IllegalStateException("JVM " + pid + " stopped answering; list again to see what it did", e);
            }
        }
    }

    abstract static class OnBranch extends OnManager {
        @Parameters(index = "1", paramLabel = "XID", description = "As xa list prints it.")
        String xid = "";

        @Mixin
        Archiving archiving = new Archiving();

        @Override
        final Options.Builder optionsFor(Path directory) {
            return archiving.optionsFor(directory);
        }

        final Fields done(String outcome) {
            return new Fields().with("xid", xid).with("outcome", outcome);
        }
    }

    abstract static class Forcing extends OnBranch {
        @Option(names = "--reason", required = true, paramLabel = "TEXT", description = "Why; kept with the outcome.")
        String reason = "";
    }

    @Command(name = "list", description = "List the branches in doubt and the forced ones, oldest first.")
    static final class Listing extends OnManager {
        @Override
        Fields apply(ResourceManagerMXBean manager) {
            List<Fields> branches = manager.getInDoubt().stream()
                    .map(branch -> new Fields()
                            .with("xid", branch.getXid())
                            .with("state", branch.getState())
                            .with("preparedAt", branch.getPreparedAt())
                            .with("reason", branch.getReason()))
                    .toList();
            return new Fields().with("count", branches.size()).with("branches", branches);
        }
    }

    @Command(name = "commit", description = "Force a branch to commit, whatever its transaction manager decided.")
    static final class Commit extends Forcing {
        @Override
        Fields apply(ResourceManagerMXBean manager) {
            manager.forceCommit(xid, reason);
            return done("committed");
        }
    }

    @Command(name = "rollback", description = "Force a branch to roll back, whatever its transaction manager decided.")
    static final class Rollback extends Forcing {
        @Override
        Fields apply(ResourceManagerMXBean manager) {
            manager.forceRollback(xid, reason);
            return done("rolled back");
        }
    }

    @Command(name = "forget", description = "Remove the record of a forced outcome.")
    static final class Forget extends OnBranch {
        @Override
        Fields apply(ResourceManagerMXBean manager) {
            manager.forget(xid);
            return done("forgotten");
        }
    }
}
