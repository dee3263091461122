/** A store as an XA resource. */
@SuppressWarnings({"module", "requires-automatic"})
module io.gangway.twophase {
    requires transitive io.gangway.engine;
    requires transitive java.transaction.xa;
    requires io.gangway.io;
    requires java.management;
    requires static transitive org.jspecify;

    exports io.gangway.twophase;
    exports io.gangway.twophase.spi to
            io.gangway.jta,
            io.gangway.spring,
            io.gangway.connector;
}
