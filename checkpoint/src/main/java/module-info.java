/** When to checkpoint, how fast to write, when to sync and how long to sleep. */
@SuppressWarnings("module")
module io.gangway.checkpoint {
    requires io.gangway.io;
    requires static transitive org.jspecify;

    exports io.gangway.checkpoint;
    exports io.gangway.checkpoint.policy to
            io.gangway.engine;
}
