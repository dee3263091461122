/** Files, direct memory, time, waits and their meters, for Gangway's other modules. Nothing here is for users. */
@SuppressWarnings("module")
module io.gangway.io {
    requires io.netty.buffer;
    requires io.netty.common;
    requires java.management;
    requires micrometer.core;
    requires static com.google.errorprone.annotations;
    requires static jdk.jfr;
    requires static transitive org.jspecify;
    requires static org.jnrproject.constants;
    requires static org.jnrproject.ffi;
    requires static org.jnrproject.posix;

    exports io.gangway.io to
            io.gangway.wal,
            io.gangway.checkpoint,
            io.gangway.engine,
            io.gangway.twophase,
            io.gangway.cluster;
    exports io.gangway.io.metrics to
            io.gangway.wal,
            io.gangway.engine,
            io.gangway.twophase,
            io.gangway.cluster;
    exports io.gangway.io.posix to
            org.jnrproject.ffi;
}
