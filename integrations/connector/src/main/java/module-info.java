/** A Jakarta Connectors resource adapter. */
module io.gangway.connector {
    requires transitive io.gangway.engine;
    requires transitive jakarta.resource;
    requires io.gangway.twophase;
    requires java.naming;
    requires static transitive org.jspecify;

    exports io.gangway.connector;
}
