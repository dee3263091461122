/** A durable log of opaque records, with group commit. */
@SuppressWarnings({"module", "requires-transitive-automatic"})
module io.gangway.wal {
    requires io.gangway.io;
    requires transitive micrometer.core;
    requires static com.google.errorprone.annotations;
    requires static transitive org.jspecify;

    exports io.gangway.wal;
    exports io.gangway.wal.core to
            io.gangway.engine;
    exports io.gangway.wal.metrics to
            io.gangway.engine;
}
