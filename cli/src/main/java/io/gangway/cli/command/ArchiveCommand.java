package io.gangway.cli.command;

import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Progress;
import io.gangway.cli.text.Terminal;
import io.gangway.engine.admin.Archives;
import java.nio.file.Path;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "archive",
        description = "Check and prune an archive, even while its store runs.",
        subcommands = {ArchiveCommand.Info.class, ArchiveCommand.Prune.class})
final class ArchiveCommand {
    private ArchiveCommand() {}

    abstract static class OnArchive extends ReportAction {
        @Parameters(index = "0", paramLabel = "ARCHIVE", description = "The archive's directory.")
        Path archive = Path.of("");

        abstract Fields apply(Terminal terminal, Fields report);

        @Override
        final Fields report(Terminal terminal) {
            return apply(
                    terminal,
                    new Fields().with("archive", archive.toAbsolutePath().toString()));
        }
    }

    @Command(name = "info", description = "Read all of an archive, check it, and show which commits it holds.")
    static final class Info extends OnArchive {
        @Override
        Fields apply(Terminal terminal, Fields report) {
            try (Progress progress = Progress.start(terminal, "Reading")) {
                Archives.Info info = Archives.info(archive, progress::add);
                return report.with("storeId", info.storeId().toString())
                        .with("files", info.files())
                        .with("fileBytes", info.bytes())
                        .with("firstPosition", info.firstPosition())
                        .with("firstTime", Objects.toString(info.firstTime(), null))
                        .with("lastPosition", info.lastPosition())
                        .with("lastTime", Objects.toString(info.lastTime(), null));
            }
        }
    }

    @Command(name = "prune", description = "Verify a backup, and delete the archive's files that it does not need.")
    static final class Prune extends OnArchive {
        @Option(
                names = "--keep-from",
                required = true,
                paramLabel = "BACKUP",
                description = "The oldest backup that is kept.")
        Path backup = Path.of("");

        @Override
        Fields apply(Terminal terminal, Fields report) {
            Progress progress = Progress.start(terminal, "Pruning");
            try (progress) {
                Archives.Pruned pruned = Archives.prune(archive, backup);
                return report.with("removedFiles", pruned.files())
                        .with("removedBytes", pruned.bytes())
                        .with("firstPosition", pruned.firstPosition());
            }
        }
    }
}
