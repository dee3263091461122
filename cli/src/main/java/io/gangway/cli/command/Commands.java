package io.gangway.cli.command;

import io.gangway.cli.text.Terminal;
import picocli.CommandLine.Command;

/** Lists the commands, and gives them their streams. The command at the top extends this. */
@Command(
        subcommands = {
            InfoCommand.class,
            VerifyCommand.class,
            GetCommand.class,
            ScanCommand.class,
            LogCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            ArchiveCommand.class,
            CompactCommand.class,
            DumpCommand.class,
            LoadCommand.class,
            SalvageCommand.class,
            XaCommand.class,
            ClusterCommand.class,
            ProbeCommand.class,
            BenchCommand.class,
            TopCommand.class
        })
public abstract class Commands {
    final Terminal terminal;

    protected Commands(Terminal terminal) {
        this.terminal = terminal;
    }
}
