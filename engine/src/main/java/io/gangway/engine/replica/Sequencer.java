package io.gangway.engine.replica;

/** What puts the entries of all members into one order, as one member sees it. Thread-safe. */
public interface Sequencer {
    /** Says whether an entry that is sent now has a chance. */
    boolean hasLeader();

    boolean leads();

    /**
     * Tries to have an entry ordered, and neither waits nor throws. It may come to {@link Replica#apply} any number of
     * times, however late, or never; and only once a majority has synced it.
     */
    void send(byte[] entry);

    /** Says in a clause what is known of why entries do not get through. */
    String trouble();

    /** Is called as the store closes, when nothing more will be sent. Nothing is applied once it has returned. */
    void stop();
}
