/** Gangway, an ordered, transactional key-value store. Start at {@link io.gangway.Store}. */
@SuppressWarnings({"module", "requires-transitive-automatic"})
module io.gangway.engine {
    requires io.gangway.io;
    requires java.management;
    requires transitive io.gangway.checkpoint;
    requires transitive io.gangway.wal;
    requires transitive micrometer.core;
    requires static com.google.errorprone.annotations;
    requires static jdk.jfr;
    requires static transitive org.jspecify;

    exports io.gangway;
    exports io.gangway.engine.spi to
            io.gangway.twophase,
            io.gangway.cluster;
    exports io.gangway.engine to
            io.gangway.cluster;
    exports io.gangway.engine.admin to
            io.gangway.cluster;
    exports io.gangway.engine.common to
            io.gangway.cluster;
    exports io.gangway.engine.replica to
            io.gangway.cluster;
}
