package io.gangway.cli;

import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.tools.Losses;
import io.gangway.engine.tools.Salvage;
import io.gangway.engine.tx.TableInfo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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
                                losses.keys().stream()
                                        .flatMap(lost -> byTable(lost, result.tables()))
                                        .toList())
                        .with("lostCommits", commits)
                        .with("uncertain", losses.doubts()));
        return losses.isEmpty() ? 0 : Gangway.INCOMPLETE;
    }

    /** A page may span tables. A bound is null where the loss runs to a table's start or end. */
    static Stream<Fields> byTable(Losses.LostKeys lost, Map<Integer, TableInfo> tables) {
        return Stream.concat(Stream.of(Keys.CATALOG), tables.keySet().stream().sorted())
                .filter(id -> !KeyRange.ofTable(id).intersect(lost.range()).isEmpty())
                .map(id -> {
                    Schema table = Schema.withId(id, tables);
                    KeyRange range = KeyRange.ofTable(id).intersect(lost.range());
                    byte[] from = Keys.userKey(range.lower());
                    // A page's bound may be shorter than a table's id, and then lies between two tables.
                    boolean toEnd = range.upper().length < Keys.TABLE_BYTES || Keys.table(range.upper()) != id;
                    return new Fields()
                            .with("table", table.name())
                            .with("from", from.length == 0 ? null : bound(table.keys(), from))
                            .with("before", toEnd ? null : bound(table.keys(), Keys.userKey(range.upper())))
                            .with("cause", lost.cause());
                });
    }

    /** A bound is often cut shorter than a key. Of fixed-width keys, the least with that start divides them alike. */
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
