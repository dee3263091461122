/** A store in Jakarta transactions. */
@SuppressWarnings("requires-automatic")
module io.gangway.jta {
    requires transitive io.gangway.twophase;
    requires transitive jakarta.transaction;
    requires static transitive org.jspecify;
    requires static jboss.transaction.spi;
    requires static narayana.jta;
    requires static transactions.api;
    requires static transactions.jta;

    exports io.gangway.jta;
}
