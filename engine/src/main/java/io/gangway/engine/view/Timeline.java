package io.gangway.engine.view;

/** How far a store's commits have come, as readers need to know it. Thread-safe; neither LSN ever falls. */
public interface Timeline {
    /** Returns the LSN through which the layers hold every commit. Transactions read as of this. */
    long applied();

    /** Returns the LSN through which commits may be shown outside a transaction. */
    long visible();
}
