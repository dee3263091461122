package io.gangway.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Table;
import io.gangway.connector.GangwayAdapter;
import io.gangway.connector.ManagedStoreFactory;
import io.gangway.connector.StoreConnection;
import io.gangway.connector.StoreConnectionFactory;
import jakarta.resource.spi.ManagedConnection;
import java.nio.file.Path;
import java.util.Hashtable;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;
import javax.naming.spi.InitialContextFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plays the application server: it deploys the adapter, binds a name, and runs a transaction around the snippet. */
class ConnectorTest {
    private static Object bound;

    /** A naming service with one name. */
    public static final class Names implements InitialContextFactory {
        @Override
        public Context getInitialContext(Hashtable<?, ?> environment) throws NamingException {
            return new InitialContext(true) {
                @Override
                public Object lookup(String name) throws NamingException {
                    if (!name.equals("eis/gangway")) {
                        throw new NameNotFoundException(name);
                    }
                    return bound;
                }
            };
        }
    }

    private final GangwayAdapter adapter = new GangwayAdapter();

    @AfterEach
    void undeploy() {
        System.clearProperty(Context.INITIAL_CONTEXT_FACTORY);
        adapter.stop();
    }

    @Test
    void aConnectionWritesInTheServersTransaction(@TempDir Path directory) throws Exception {
        adapter.start(null);
        ManagedStoreFactory definition = new ManagedStoreFactory();
        definition.setDirectory(directory.toString());
        definition.setResourceAdapter(adapter);
        ManagedConnection managed = definition.createManagedConnection(null, null);
        bound = definition.createConnectionFactory((factory, request) -> managed.getConnection(null, request));
        System.setProperty(Context.INITIAL_CONTEXT_FACTORY, Names.class.getName());

        managed.getLocalTransaction().begin();
        // snippet begins
        StoreConnectionFactory gangway = InitialContext.doLookup("eis/gangway");
        Table<String, Long> stock = gangway.store().table("stock", Codecs.STRING, Codecs.LONG);
        try (StoreConnection connection = gangway.getConnection()) {      // inside a transaction
            connection.put(stock, "rope", 1L);
        }
        // snippet ends
        assertThat(gangway.store().get(stock, "rope")).isNull();
        managed.getLocalTransaction().commit();
        assertThat(gangway.store().get(stock, "rope")).isEqualTo(1);
    }
}
