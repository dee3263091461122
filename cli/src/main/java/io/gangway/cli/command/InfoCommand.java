package io.gangway.cli.command;

import io.gangway.StoreMXBean;
import io.gangway.cli.dump.Schema;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Terminal;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "info", description = "Show a store's sizes, and its tables with about how many keys each has.")
final class InfoCommand extends ReportAction {
    @Mixin
    Target target = new Target();

    @Override
    Fields report(Terminal terminal) throws IOException {
        return target.read(InfoCommand::describe);
    }

    private static Fields describe(StoreMXBean store) {
        StoreMXBean.BackupInfo origin = store.getOrigin();
        long archived = store.getArchivedPosition();
        long backupAge = store.getBackupAgeMillis();
        return new Fields()
                .with("directory", store.getDirectory())
                .with("formatVersion", store.getFormatVersion())
                .with("lastLsn", store.getPosition())
                .with("liveBytes", store.getLiveBytes())
                .with("pageFileBytes", store.getFileBytes())
                .with("logFileBytes", store.getLogFileBytes())
                .with("prepared", store.getPrepared())
                .with("storeId", store.getStoreId())
                .with("runs", store.getRuns())
                .with("runDepth", store.getRunDepth())
                .with("runBytes", store.getRunBytes())
                .with("backupPosition", origin == null ? null : origin.getPosition())
                .with("backupTime", origin == null ? null : origin.getTime())
                .with("archive", store.getArchive())
                .with("archivedPosition", archived == 0 ? null : archived)
                .with("archiveFailure", store.getArchiveFailure())
                .with("lastBackupAgeMillis", backupAge < 0 ? null : backupAge)
                .with(
                        "tables",
                        store.tables().stream().map(InfoCommand::describe).toList());
    }

    private static Fields describe(StoreMXBean.TableInfo table) {
        return Schema.of(table)
                .declaration()
                .with("estimatedKeys", table.getEstimatedKeys())
                .with("estimatedBytes", table.getEstimatedBytes());
    }
}
