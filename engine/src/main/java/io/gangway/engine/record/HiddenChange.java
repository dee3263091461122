package io.gangway.engine.record;

/** A decoded write to one of the hidden tables. {@link HiddenKeys} has their layouts. */
public sealed interface HiddenChange {
    /** Sets the id that the next table gets. */
    record NextTableId(int id) implements HiddenChange {}

    /** Adds a table to the catalog. */
    record TableCreated(TableEntry table) implements HiddenChange {}

    /** Removes a table from the catalog. Its keys go by a clear in the same record. */
    record TableDropped(String name) implements HiddenChange {}

    /** Stores a prepared transaction. */
    record Prepared(PreparedState transaction) implements HiddenChange {}

    /** Removes a prepared transaction. If it commits, its writes are in the same record. */
    record Resolved(PreparedId id) implements HiddenChange {}

    /** Sets the first number that a sequence has not reserved. */
    record SequenceReserved(String name, long limit) implements HiddenChange {}

    /** Stores or forgets a heuristic outcome, whose content only the XA resource manager reads. */
    record Heuristic() implements HiddenChange {}

    /** Changes the books of a cluster, which only its members read. */
    record Replication() implements HiddenChange {}
}
