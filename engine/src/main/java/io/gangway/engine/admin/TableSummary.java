package io.gangway.engine.admin;

import io.gangway.engine.record.HiddenKeys;
import io.gangway.engine.record.TableEntry;

/** What an operator is told of a table. A codec is the id of a built-in one, or 0. */
public record TableSummary(String name, int id, int keyCodec, int valueCodec, boolean unlogged) {
    static TableSummary of(TableEntry table) {
        return new TableSummary(table.name(), table.id(), table.keyCodec(), table.valueCodec(), table.unlogged());
    }

    /** Describes a table that has no entry in the catalog: a hidden one, or one that was dropped or lost. */
    static TableSummary standIn(int id) {
        String name = switch (id) {
            case HiddenKeys.CATALOG -> "(catalog)";
            case HiddenKeys.PREPARED -> "(prepared)";
            case HiddenKeys.HEURISTICS -> "(forced outcomes)";
            case HiddenKeys.SEQUENCES -> "(sequences)";
            case HiddenKeys.CLUSTER -> "(cluster)";
            default -> "(table " + TableEntry.numberOf(id) + ")";
        };
        return of(new TableEntry(name, id, 0, 0));
    }
}
