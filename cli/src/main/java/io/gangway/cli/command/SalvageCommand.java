package io.gangway.cli.command;

import io.gangway.cli.dump.Schema;
import io.gangway.cli.text.Encoding;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Progress;
import io.gangway.cli.text.Terminal;
import io.gangway.engine.admin.Losses;
import io.gangway.engine.admin.Salvage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "salvage",
        description = {
            "Copy all that is readable of a damaged store into a new one.",
            "Never changes the source. Lists the key ranges and the commits that were lost."
        })
final class SalvageCommand extends Action {
    @Parameters(index = "0", paramLabel = "FROM", description = "The damaged store.")
    Path source = Path.of("");

    @Parameters(index = "1", paramLabel = "TO", description = "A directory that is empty or absent.")
    Path target = Path.of("");

    @Mixin
    Format format = new Format();

    @Override
    int run(Terminal terminal) throws IOException {
        Salvage.Result result;
        try (Progress progress = Progress.start(terminal, "Salvaging")) {
            result = Salvage.run(source, target, progress::add);
        }
        Losses losses = result.losses();
        List<Fields> commits = losses.commits().stream()
                .map(lost -> new Fields().with("firstLsn", lost.firstLsn()).with("lastLsn", lost.lastLsn()))
                .toList();
        format.print(
                terminal,
                new Fields()
                        .with("entriesCopied", result.entries())
                        .with("commitsReplayed", result.commits())
                        .with(
                                "lostKeys",
                                result.lostRanges().stream()
                                        .map(SalvageCommand::describe)
                                        .toList())
                        .with("lostCommits", commits)
                        .with("uncertain", losses.doubts()));
        return losses.isEmpty() ? 0 : ExitCodes.INCOMPLETE;
    }

    /** A bound is null where the loss runs to a table's start or end. */
    private static Fields describe(Losses.LostRange lost) {
        Schema table = Schema.of(lost.table());
        return new Fields()
                .with("table", table.name())
                .with("from", lost.from().length == 0 ? null : bound(table.keys(), lost.from()))
                .with("before", lost.before() == null ? null : bound(table.keys(), lost.before()))
                .with("cause", lost.cause());
    }

    /** Pads a shortened bound with zeros to the width of its keys, so that it prints as a key in the same place. */
    private static Object bound(Encoding keys, byte[] bound) {
        int width = switch (keys) {
            case INT -> Integer.BYTES;
            case LONG -> Long.BYTES;
            case UUID -> 2 * Long.BYTES;
            default -> 0;
        };
        return keys.toJson(Arrays.copyOf(bound, Math.max(width, bound.length)));
    }
}
