package io.gangway.examples.quarkus;

import io.gangway.Codecs;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.WriteAccess;
import io.gangway.jta.JtaResource;
import io.gangway.jta.Narayana;
import io.quarkus.runtime.Startup;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import jakarta.transaction.TransactionManager;
import java.nio.file.Path;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Opens the store at start-up, so that its recovery does not wait for the first request. */
@Startup
@Singleton
class Storage {
    private final Store store;
    private final JtaResource resource;

    Storage(@ConfigProperty(name = "shop.directory") String directory) {
        store = Store.open(Path.of(directory, "store"));
        resource = Narayana.register(store, "stock");
    }

    @Produces
    @Singleton
    Table<String, Long> stock() {
        return store.table("stock", Codecs.STRING, Codecs.LONG);
    }

    /** Returns reads and writes that follow {@code @Transactional}. */
    @Produces
    @Singleton
    WriteAccess access(TransactionManager manager) {
        return resource.access(manager);
    }

    @PreDestroy
    void close() {
        resource.close();
        store.close();
    }
}
