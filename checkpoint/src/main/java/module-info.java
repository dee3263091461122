/** The checkpointer: when to checkpoint, how fast to write, when to sync and how long to sleep. */
@SuppressWarnings("module")
module io.gangway.checkpoint {
    requires io.gangway.io;
    requires static com.google.errorprone.annotations;
    requires static transitive org.jspecify;

    exports io.gangway.checkpoint;
    exports io.gangway.checkpoint.core to
            io.gangway.engine;
    exports io.gangway.checkpoint.policy to
            io.gangway.engine;
}
