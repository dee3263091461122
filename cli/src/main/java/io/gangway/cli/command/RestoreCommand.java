package io.gangway.cli.command;

import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Progress;
import io.gangway.cli.text.Terminal;
import io.gangway.cli.text.Times;
import io.gangway.engine.admin.Restoration;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        description = {
            "Roll a backup forward through an archive, into a new store.",
            "Changes neither of the two, and works while their store runs.",
            Times.HELP
        })
final class RestoreCommand extends ReportAction {
    @Parameters(index = "0", paramLabel = "BACKUP", description = "A backup from before the target.")
    Path backup = Path.of("");

    @Parameters(index = "1", paramLabel = "ARCHIVE", description = "The archive of the same store.")
    Path archive = Path.of("");

    @Parameters(index = "2", paramLabel = "TO", description = "A directory that is empty or absent.")
    Path target = Path.of("");

    @Option(names = "--before", paramLabel = "TIME", description = "Only the commits made before this time.")
    @Nullable
    Instant before;

    @Option(
            names = "--through",
            paramLabel = "POSITION",
            description = "Only the commits up to this LSN, and that one.")
    @Nullable
    Long through;

    @Override
    Fields report(Terminal terminal) throws IOException {
        if (before != null && through != null) {
            throw new ParameterException(spec.commandLine(), "--before and --through exclude each other");
        }
        requireRange("--through", through == null ? 0 : through, 0, Long.MAX_VALUE);
        Times.confirm(terminal, "--before", before);
        Restoration.Outcome outcome;
        try (Progress progress = Progress.start(terminal, "Restoring")) {
            outcome = new Restoration(backup, archive, before, through).into(target, progress::add);
        }
        return new Fields()
                .with("restored", target.toAbsolutePath().toString())
                .with("before", Objects.toString(before, null))
                .with("position", outcome.position())
                .with("time", outcome.time().toString());
    }
}
