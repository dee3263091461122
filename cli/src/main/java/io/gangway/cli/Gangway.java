package io.gangway.cli;

import io.gangway.cli.command.Commands;
import io.gangway.cli.command.ExitCodes;
import io.gangway.cli.text.Terminal;
import io.gangway.cli.text.Times;
import io.gangway.cli.text.Units;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.logging.Level;
import java.util.logging.Logger;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code gangway} command: parses the arguments, and runs the command that they name. */
@Command(
        name = "gangway",
        description = "Inspects, measures and repairs Gangway stores.",
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:done",
            "1:failed, for the reason given",
            "2:the command line is wrong",
            "3:the store is open in another process, which cannot be asked",
            "4:the store or the archive is damaged",
            "5:no such key",
            "6:salvaged, with losses or doubts"
        })
public final class Gangway extends Commands {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    private Gangway(Terminal terminal) {
        super(terminal);
    }

    /** Runs one command, and exits the JVM with its code. */
    public static void main(String[] args) {
        System.setProperty("java.util.logging.SimpleFormatter.format", "gangway: %5$s%n");
        Logger.getLogger("").setLevel(Level.WARNING);
        System.exit(run(Terminal.system(), args));
    }

    static int run(Terminal terminal, String... args) {
        try {
            return commandLine(terminal).execute(args.length == 0 ? new String[] {"--help"} : args);
        } catch (OutOfMemoryError e) {
            terminal.warn("Out of memory (" + e.getMessage() + "); give Java more, as in java -Xmx2g -jar gangway.jar");
            return ExitCodes.FAILED;
        }
    }

    static CommandLine commandLine(Terminal terminal) {
        CommandLine line = new CommandLine(new Gangway(terminal))
                .registerConverter(Duration.class, Units::duration)
                .registerConverter(Instant.class, Times::instant)
                .setCaseInsensitiveEnumValuesAllowed(true)
                // A key may start with an at sign.
                .setExpandAtFiles(false)
                .setUsageHelpWidth(100)
                .setOut(terminal.writer())
                .setParameterExceptionHandler((e, given) -> {
                    String command = e.getCommandLine().getCommandSpec().qualifiedName();
                    terminal.warn(e.getMessage() + "; see " + command + " --help");
                    return ExitCodes.USAGE;
                })
                .setExecutionExceptionHandler((e, command, parsed) -> Failures.report(terminal, e));
        line.getCommandSpec().version("gangway " + Gangway.class.getPackage().getImplementationVersion());
        // An Xid may start with a minus sign.
        Objects.requireNonNull(line.getSubcommands().get("xa")).setUnmatchedOptionsArePositionalParams(true);
        return line;
    }
}
